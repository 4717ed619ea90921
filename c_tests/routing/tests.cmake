# The core's parts, linked into their tests.
foreach(test replay_test loops_test timings_test)
  add_c_test(${test} LABEL unit STANDALONE LIBRARIES test_support shim_core SOURCES
    simulated/${test}.c simulated/replay.c simulated/hardware.c simulated/sequence.c)
endforeach()
target_compile_definitions(replay_test PRIVATE
  RECORDINGS="${PROJECT_SOURCE_DIR}/c_tests/simulated/recordings")
foreach(part model geometry)
  add_c_test(${part}_test LABEL unit STANDALONE LIBRARIES test_support shim_core
    SOURCES unit/${part}_test.c)
endforeach()
add_c_test(prefault_test LABEL unit STANDALONE LIBRARIES process_support shim_core SOURCES
  unit/prefault_test.c)
add_c_test(workers_test LABEL unit STANDALONE LIBRARIES process_support shim_core SOURCES
  unit/workers_test.c ${shim}/cpu/workers.c)
target_compile_definitions(workers_test PRIVATE WORKERS_IDLE_SECONDS=0)
add_c_test(waiting_test LABEL unit STANDALONE LIBRARIES process_support shim_core SOURCES
  unit/waiting_test.c)
add_c_test(library_speed_test LABEL unit STANDALONE LIBRARIES process_support shim_core SOURCES
  simulated/library_speed_test.c)

# The core from outside.
add_c_test(streaming_test LABEL backend LIBRARIES test_support SOURCES routing/streaming_test.c)
add_c_test(explanations_test LABEL unit LIBRARIES test_support SOURCES routing/explanations_test.c)
foreach(test auto_test device_test host_copy_test host_kernels_test)
  add_timed_test(${test} LABEL unit SOURCES routing/${test}.c)
endforeach()
foreach(test lu_test start_test)
  add_timed_test(${test} LABEL unit SOURCES routing/${test}.c routing/sparse_lu.c)
endforeach()
if(BLASLIFT_SANITIZE)
  set_tests_properties(streaming_test PROPERTIES ENVIRONMENT TEST_SCALE=0)
endif()

add_library(calling_plugin SHARED routing/calling_plugin.c)
set_target_properties(calling_plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/c_tests)
add_dependencies(device_test calling_plugin)
