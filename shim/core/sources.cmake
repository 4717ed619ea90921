target_sources(blaslift PRIVATE
  core/background.c
  core/choice.c core/cost_model.c core/device.c core/digest.c core/dispatch.c core/freshness.c
  core/host_copy.c core/image.c core/kept.c core/mirror.c core/offload.c core/operand.c core/pool.c
  core/prefault.c core/rehearsal.c core/routing.c core/shortcut.c core/slabs.c core/split.c
  core/start_rule.c core/step.c core/transfer.c core/undo.c
  routines/arguments.c routines/describe.c routines/factored.c routines/matrix_matrix.c
  routines/matrix_vector.c routines/operands.c routines/pbtrf.c routines/triangular.c
  routines/vectors.c)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "xxHash's headers (Debian: libxxhash-dev)")
target_include_directories(blaslift SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(blaslift PRIVATE core/digest_avx2.c)
  set_source_files_properties(core/digest_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
