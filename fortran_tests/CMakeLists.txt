# Fortran programs linked with -lblaslift in front of the system's libraries, with offload forced.
if(NOT CMAKE_Fortran_COMPILER OR NOT TARGET system::blas OR NOT TARGET system::lapack)
  add_test(NAME fortran_tests COMMAND sh -c "echo skipped: no Fortran compiler, BLAS or LAPACK; exit 77")
  set_tests_properties(fortran_tests PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(fortran_checks STATIC checks.f90)
set(programs band_storage calling_convention own_xerbla)
foreach(program IN LISTS programs)
  add_executable(${program} ${program}.f90)
  # The shim satisfies every reference, so the linker would drop the libraries behind it.
  target_link_options(${program} PRIVATE LINKER:--no-as-needed)
  target_link_libraries(${program} PRIVATE fortran_checks blaslift system::lapack system::blas)
  add_test(NAME ${program} COMMAND ${program})
endforeach()
set_tests_properties(${programs} PROPERTIES ENVIRONMENT
  "BLASLIFT_MODE=gpu;BLASLIFT_MIN_BYTES=0;BLASLIFT_BACKEND=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/blaslift/host.so")

# For scripts/gpu-check.sh, which needs no ctest.
list(JOIN programs "\n" lines)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/programs.txt "${lines}\n")
