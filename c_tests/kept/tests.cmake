# Static, so that the programs also run where liburing is not installed.
find_library(URING_LIBRARY liburing.a)
if(NOT URING_LIBRARY)
  message(STATUS "liburing is missing: the tests of kept matrices are not built")
  return()
endif()

set(os ${PROJECT_SOURCE_DIR}/shim/os)
add_c_test(watch_test LABEL unit STANDALONE LIBRARIES ${URING_LIBRARY}
  SOURCES kept/watch_test.c kept/kernel.c process/isolated.c
          ${os}/watch.c ${os}/watch_kernel.c ${os}/watch_proc.c ${os}/dma_risk.c)
