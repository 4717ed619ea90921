# Every source in these folders is part of the shim.
set(folders client kept loader offload os problem report route routines routines/families
  settings cpu cpu/solvers)
list(TRANSFORM folders APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(kept/digest_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
else()
  list(FILTER sources EXCLUDE REGEX "_avx2\\.c$")
endif()

foreach(part backend_file engine memory pool server shared_pages speed validate)
  list(APPEND sources ${PROJECT_SOURCE_DIR}/engine/${part}.c)
endforeach()

# The engine's process, the profiler, the command and the unit tests take the parts that they need.
add_library(shim_objects OBJECT ${sources} abi/decode.c abi/spelling.c
  distributed/grid.c distributed/identity.c distributed/job.c)
add_library(shim_core STATIC $<TARGET_OBJECTS:shim_objects>)
target_include_directories(shim_core INTERFACE . ${PROJECT_SOURCE_DIR})

add_library(blaslift SHARED companions/balancing.c companions/lookup.c companions/sorting.c
  distributed/arguments.c distributed/layout.c distributed/region.c distributed/run.c
  dispatch.c early_start.c embedding.c julia.c
  $<TARGET_OBJECTS:shim_objects>)
target_include_directories(blaslift PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
foreach(target blaslift shim_objects)
  target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
  # xerbla may throw or longjmp through our frames. The other TLS models would put a call into the
  # entry points, and ld.so among our dependencies.
  target_compile_options(${target} PRIVATE -fexceptions -fasynchronous-unwind-tables -ftls-model=initial-exec)
  # A root is then an instruction, and needs no libm.
  target_compile_options(${target} PRIVATE -fno-math-errno)
endforeach()
# Worker threads and exit handlers outlive a dlclose.
target_link_options(blaslift PRIVATE LINKER:-z,nodelete ${no_undefined_symbols})
target_link_libraries(blaslift PRIVATE ${CMAKE_DL_LIBS})

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "xxHash's headers (Debian: libxxhash-dev)")
target_include_directories(shim_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

include(abi/sources.cmake)
include(cpu/kernels/tables.cmake)
