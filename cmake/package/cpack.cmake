# `cpack` in the build folder makes a tarball, and a .deb where there is dpkg.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME blaslift-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The blaslift authors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "blaslift sits between an unmodified program and its BLAS, and runs large calls
on an NVIDIA GPU where that is faster. Without a GPU, every call goes to the
CPU. Installing it does not change the system's BLAS.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
# Whatever the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

find_program(DPKG_PROGRAM dpkg)
if(DPKG_PROGRAM)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  # The real BLAS is opened at run time, where dpkg-shlibdeps cannot see it. So are NVIDIA's driver
  # and cuBLAS, which stay off the list: they are optional, and come under many names or none.
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" libc "${libc}")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libblas3 | libblas.so.3")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "liblapack3 | liblapack.so.3")
endif()

include(CPack)
