# find_package(blaslift) gives two targets:
#   blaslift::blaslift  the shim and blaslift.h; link it before the real BLAS
#   blaslift::blas      the stand-in, in place of a BLAS
include(${CMAKE_CURRENT_LIST_DIR}/blaslift-targets.cmake)
