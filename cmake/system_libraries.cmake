# The system's numerical libraries, for examples and tests. The shim itself links to none of them.
# Each that is found becomes a target system::NAME. Linking by soname, with no run path, leaves the
# choice of implementation to LD_LIBRARY_PATH and the system's alternatives.
function(find_system_library name)
  find_library(SYSTEM_${name} NAMES ${ARGN})
  if(SYSTEM_${name})
    add_library(system::${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(system::${name} INTERFACE ${SYSTEM_${name}})
  else()
    message(STATUS "No ${name} library: the examples and tests that need it are not built")
  endif()
endfunction()

find_system_library(blas libblas.so.3 blas openblas)
find_system_library(lapack liblapack.so.3 lapack openblas)
