# Unit tests of the settings, the NVBLAS file, the machine's resources and the report.
foreach(part settings nvblas resources)
  add_c_test(${part}_test LABEL unit STANDALONE
    SOURCES unit/${part}_test.c unit/unit.c LIBRARIES shim_core)
endforeach()
add_c_test(report_test LABEL threads STANDALONE
  SOURCES unit/report_test.c unit/unit.c
  LIBRARIES shim_core)
add_c_test(stack_test LABEL unit STANDALONE
  SOURCES unit/stack_test.c unit/unit.c
  LIBRARIES shim_core)
add_c_test(forecast_test LABEL unit STANDALONE
  SOURCES unit/profile/forecast_test.c ${PROJECT_SOURCE_DIR}/profiler/forecast.c
    ${PROJECT_SOURCE_DIR}/profiler/spread.c ${PROJECT_SOURCE_DIR}/cli/profile/prediction.c
  LIBRARIES test_support shim_core)
add_c_test(verdict_test LABEL unit STANDALONE
  SOURCES unit/profile/verdict_test.c ${PROJECT_SOURCE_DIR}/cli/profile/output.c ${PROJECT_SOURCE_DIR}/profiler/spread.c
  LIBRARIES test_support shim_core)
add_c_test(card_test LABEL unit STANDALONE SOURCES unit/card_test.c LIBRARIES test_support shim_core)
add_test(NAME card_test_native COMMAND card_test)
set_tests_properties(card_test_native PROPERTIES
  LABELS unit ENVIRONMENT "BLASLIFT_DOUBLE=native;TEST_FILTER=double/*")
add_c_test(mismatch_test LABEL unit STANDALONE
  SOURCES unit/mismatch_test.c ${PROJECT_SOURCE_DIR}/cli/inspect/mismatch.c
  LIBRARIES test_support shim_core)
target_include_directories(mismatch_test PRIVATE ${PROJECT_SOURCE_DIR}/cli)
