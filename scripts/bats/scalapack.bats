#!/usr/bin/env bats
# ScaLAPACK's routines, taken whole. The fixture makes each call twice, once directly to the real
# library, and compares the results in every rank.

load common
load scalapack

CHECKS=$FIXTURES/scalapack_checks

# check RANKS ARGUMENT...: launches those, and that many ranks in all find nothing wrong.
check() {
    require_file "$CHECKS"
    [[ $(ldd "$CHECKS") != *'not found'* ]] || skip "ScaLAPACK is not installed"
    run -0 launch "${@:2}"
    assert_equal "$(grep -c '^[0-9]* trials, 0 failures$' <<<"$output")" "$1"
}

@test "every routine agrees with the real library on odd layouts, and factors serve either's solvers" {
    local rounds=1
    [[ -z ${NETLIB_FULL:-} ]] || rounds=12
    check 6 6 "${FORCED[@]}" "$CHECKS" families=$rounds
    assert_in_every_rank 6 '[.routines | to_entries[] | select(.key[:1] == "p").value]
        | length == 84 and all(.gpu > 0 and .cpu == 0)'
}

@test "queries, one rank's illegal argument and singular matrices get the real library's answer" {
    check 4 4 "${FORCED[@]}" "$CHECKS" flaws
    assert_in_every_rank 4 '.routines | .pdgetrf.cpu_reasons.illegal_argument == 4
        and .pdsyevx.cpu_reasons == {small_workspace: 2} and .pdposv.cpu == 1 and .pdgesv.gpu == 1'
}

@test "with -lblaslift, two grids work at once, beside a rank that is in neither" {
    check 6 6 "${CONFIGURED[@]}" "${CHECKS}_linked" two_grids
    assert_in_every_rank 6 '.routines | .pzgesv.gpu == 4 or .pstrsm.gpu == 4
        or .pdgetrf.cpu_reasons == {nothing_to_do: 4}'
}

@test "a rank that holds no row needs no workspace" {
    check 6 6 "${FORCED[@]}" "$CHECKS" pdgetri:9
    assert_in_every_rank 6 '.routines.pdgetri.gpu == 1'
}

@test "a small call sends no message, and ranks with and without a log agree on which are small" {
    local settings=("${FORCED[@]}" BLASLIFT_MIN_BYTES=2400)
    check 3 1 "${settings[@]}" BLASLIFT_LOG=2 sh -c 'exec "$@" 2>log' - "$CHECKS" sizes \
        : -n 1 "${settings[@]}" BLASLIFT_REPORT= "$CHECKS" sizes \
        : -n 1 "${settings[@]}" "$CHECKS" sizes
    assert_report '.routines | all(.pdgemm, .pdsymm, .pdsyrk, .pdtrsm, .pdgesv;
        .gpu > 0 and .cpu_reasons.small > 0)'
}

@test "a matrix too large for the GPU is the real library's, and the next call is taken" {
    check 4 4 "${FORCED[@]}" BLASLIFT_MEMORY=1M "$CHECKS" pzgesv:300 pdgesv:20
    assert_in_every_rank 4 '.routines | .pzgesv.cpu_reasons == {out_of_memory: 1} and .pdgesv.gpu == 1'
}

@test "if only some ranks have blaslift, they forward, and still offload the BLAS calls below" {
    check 3 2 "${FORCED[@]}" BLASLIFT_DISABLE= "$CHECKS" pdgesv:20 : -n 1 "$CHECKS" pdgesv:20
    assert_in_every_rank 2 '.routines | .pdgesv.cpu_reasons == {other_ranks: 1} and .dtrsm.gpu > 0'
}

@test "ranks whose settings differ forward" {
    check 2 1 "${FORCED[@]}" "$CHECKS" pdgesv:20 \
        : -n 1 "${FORCED[@]}" BLASLIFT_MIN_BYTES=1k "$CHECKS" pdgesv:20
    assert_in_every_rank 2 '.routines.pdgesv.cpu_reasons == {other_ranks: 1}'
}

@test "a rank that changes a setting before its first call makes all forward" {
    check 3 1 "${FORCED[@]}" "$CHECKS" pdgesv:20 pdgesv:20 \
        : -n 1 "${FORCED[@]}" "$CHECKS" BLASLIFT_MODE=cpu pdgesv:20 pdgesv:20 \
        : -n 1 "${FORCED[@]}" "$CHECKS" BLASLIFT_MIN_BYTES=1G pdgesv:20 pdgesv:20
    assert_in_every_rank 3 '.routines.pdgesv.cpu == 2'
}

@test "a Python that starts a rank without blaslift does not answer for it" {
    require_command python3
    check 2 1 "${FORCED[@]}" "$CHECKS" pdgesv:20 : -n 1 "${FORCED[@]}" BLASLIFT_REPORT= python3 -c \
        'import subprocess, sys; subprocess.call(["env", "-u", "LD_PRELOAD", *sys.argv[1:]])' \
        "$CHECKS" pdgesv:20
    assert_report '.routines.pdgesv.cpu_reasons == {other_ranks: 1}'
}

@test "an engine that fails or is killed during a call leaves the real library's result" {
    require_host_backend
    local failure
    for failure in error kill; do
        check 2 2 "${FORCED[@]}" HOST_BACKEND_FAIL_AT=12 HOST_BACKEND_FAIL_WITH=$failure \
            "$CHECKS" pdgesv:40
        assert_in_every_rank 2 '.routines.pdgesv.cpu_reasons == {gpu_error: 1}'
    done
}

@test "mode auto takes a large call, and leaves a small one" {
    require_host_backend
    use_reference_libraries
    check 2 2 "${FORCED[@]}" BLASLIFT_MODE=auto BLASLIFT_START=early "$CHECKS" pdgesv:20 pzgemm:400+
    assert_in_every_rank 2 '.routines | .pdgesv.cpu_reasons == {small: 1} and .pzgemm.gpu == 1'
}

# profile_of RANKS PROGRAM [ARGUMENT...]: the reference BLAS is slow enough for any GPU to gain.
profile_of() {
    require_file "$BUILD_DIR/lib/blaslift/profiler.so"
    use_reference_libraries
    run -0 launch "$1" "$CLI" profile --json="$REPORT" -- env BLASLIFT_START=early "${@:2}"
}

@test "blaslift profile counts a whole call, and not the BLAS calls below it or ScaLAPACK's helpers" {
    require_example scalapack_solve
    profile_of 2 "$EXAMPLES/scalapack_solve" 1200 64
    grep 'pdgesv .* takes it' <<<"$output"
    assert_report '(.routines | keys == ["pdgesv"]) and (.routines.pdgesv
        | .calls == 2 and .small_calls == 0 and .supported and .typical_size == "n=1200 nrhs=1")'
}

@test "blaslift profile leaves the calls of a ScaLAPACK that is loaded late, as blaslift does" {
    local late=("$FIXTURES/scalapack_late" "$FIXTURES/scalapack_plugin.so" 1200)
    require_file "${late[0]}"
    run -0 launch 2 "${FORCED[@]}" "${late[@]}"
    assert_in_every_rank 2 '.routines.pdgetrf.cpu_reasons == {other_ranks: 1}'
    profile_of 2 "${late[@]}"
    grep 'pdgetrf .* leaves it' <<<"$output"
    # The products inside it would still be taken.
    assert_report '.predicted_seconds < .seconds'
    # One rank needs no vote.
    profile_of 1 "${late[@]}"
    grep 'pdgetrf .* takes it' <<<"$output"
}
