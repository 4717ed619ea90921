add_library(blaslift SHARED routines/names.c)
target_include_directories(blaslift PRIVATE . PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(blaslift PROPERTIES C_VISIBILITY_PRESET hidden)
# xerbla may throw or longjmp through our frames.
target_compile_options(blaslift PRIVATE -fexceptions -fasynchronous-unwind-tables)
# Worker threads and exit handlers outlive a dlclose.
target_link_options(blaslift PRIVATE LINKER:-z,nodelete)
target_link_libraries(blaslift PRIVATE ${CMAKE_DL_LIBS})

include(abi/sources.cmake)
include(core/sources.cmake)
include(os/sources.cmake)
