# `blaslift bench`. It links no BLAS and no CUDA: every contender is loaded at run time.
find_package(Threads REQUIRED)
add_library(bench STATIC
  bench.c cases.c check.c equation.c json.c layout.c library.c lifted.c measure.c nvidia.c
  options.c overhead.c parallel.c problem.c signature.c table.c util.c view.c worker.c)
target_include_directories(bench PRIVATE ..)
target_link_libraries(bench PRIVATE os_support Threads::Threads m ${CMAKE_DL_LIBS})
