#!/usr/bin/env bats
# The short examples give the results that they promise.
# shellcheck disable=SC2154 # `run` sets stderr

load common

# With no other setting: device pointers are served at any size.
with_device_pointers() {
    preloaded BLASLIFT_DEVICE_POINTERS=1 "$@"
}

@test "band_job multiplies and solves at order 1,507,898" {
    run -0 offloaded "$EXAMPLES/band_job_c" 1507898 1
    assert_all_offloaded sgbmv stbsv
}

@test "band_job names a bad argument, in both languages" {
    local program
    for program in "$EXAMPLES"/band_job*; do
        run -1 "$program" 100 12x
        assert_contains "$output" "REPEATS must be a positive whole number, not '12x'"
    done
}

@test "triangle_storage: a dense triangle is refused by stbsv, and three storages agree" {
    run -0 offloaded "$EXAMPLES/triangle_storage"
    assert_equal "$output" 'right-hand side: 62 54 47 42 40
xerbla: STBSV, argument 7
stbsv on dense storage: 62 54 47 42 40
stbsv on band storage: 1 2 3 4 5
strsv on dense storage: 1 2 3 4 5
stpsv on packed storage: 1 2 3 4 5'
    assert_offloaded stbsv strsv stpsv
    assert_equal "$(counter stbsv illegal_argument)" 1
}

@test "triangle_storage: log level 2 explains the mistake" {
    run -0 --separate-stderr offloaded BLASLIFT_LOG=2 "$EXAMPLES/triangle_storage"
    local explanation
    explanation=$(grep -E 'stbsv.*lda' <<<"$stderr")
    assert_contains "${explanation// /}" 'atleastk+1'
    assert_contains "$explanation" strsv
    assert_contains "$explanation" stpsv
}

@test "halve_vector in host memory" {
    run -0 offloaded "$EXAMPLES/halve_vector"
    assert_equal "$output" 'before -7, first 0.5, last 50, after -7, sum 2525'
    assert_all_offloaded sscal
}

@test "halve_vector in cudaMalloc memory" {
    require_gpu
    run -0 with_device_pointers "$EXAMPLES/halve_device_vector"
    assert_equal "$output" 'before -7, first 0.5, last 50, after -7, sum 2525'
    assert_all_offloaded sscal
}

@test "device_copy copies between cudaMalloc arrays" {
    require_gpu
    run -0 with_device_pointers "$EXAMPLES/device_copy"
    assert_equal "$output" $'scopy: 1.5 2.5 3.5 4.5 5.5\ndcopy: 0.5 0.4 0.3 0.2 0.1'
    assert_all_offloaded scopy dcopy
}

@test "device_product multiplies element by element, over junk" {
    require_gpu
    run -0 with_device_pointers "$EXAMPLES/device_product"
    assert_equal "$output" '0 2 8 18 32'
    assert_all_offloaded dgbmv
}

@test "octave_double gives the CPU's results" {
    require_command octave-cli
    local octave=(octave-cli --norc --no-history "$SOURCE_DIR/examples/octave_double.m")
    "${octave[@]}" >"$BATS_TEST_TMPDIR/alone"
    offloaded "${octave[@]}" >"$BATS_TEST_TMPDIR/offloaded"
    awk -v tolerance=1e-12 -f "$SOURCE_DIR/scripts/lib/difference.awk" "$BATS_TEST_TMPDIR"/{alone,offloaded}
    assert_offloaded dgemv dgemm dtrtrs dgbtrs
}
