#!/usr/bin/env bats
# The stand-in for libblas.so.3.

load common
load every_routine

STAND_IN=$STAND_IN_DIR/libblas.so.3

exports() {
    nm --dynamic --defined-only --just-symbols "$1" | sort
}

# Netlib's Level 1 programs reach the forwarded functions of every result type.
check_level_1() {
    local program
    require_file "$BLAS_TESTS_DIR/xblat1s"
    for program in xblat1{s,d,c,z} x{s,d,c,z}cblat1; do
        run -0 "$BLAS_TESTS_DIR/$program"
        assert_contains "$output" PASS
        [[ $output != *FAIL* ]]
    done
}

@test "it exports every symbol of the reference library" {
    require_file "$REFERENCE_BLAS_DIR/libblas.so.3"
    assert_equal "$(comm -13 <(exports "$STAND_IN") <(exports "$REFERENCE_BLAS_DIR/libblas.so.3"))" ""
    (($(exports "$STAND_IN" | wc -l) > 324))
}

# assert_covers LIBRARY PATTERN [EXCEPTIONS]: the stand-in has its symbols that match.
assert_covers() {
    local wanted
    wanted=$(exports "$1" | grep -E "$2" | grep -Ev "${3:-^$}")
    [[ -n $wanted ]]
    assert_equal "$(comm -13 <(exports "$STAND_IN") - <<<"$wanted")" ""
}

@test "it exports the extensions of OpenBLAS and BLIS" {
    require_file "$OPENBLAS_DIR"/lib{blas.so.3,openblas.so.0} "$BLIS_DIR/libblas.so.3"
    assert_covers "$OPENBLAS_DIR/libblas.so.3" '^[a-z]'
    assert_covers "$OPENBLAS_DIR/libopenblas.so.0" '^(cblas_|openblas_[gs]et|[cz](rot|symv|syr|spmv|spr)_$)'
    assert_covers "$BLIS_DIR/libblas.so.3" '^[a-z]' '^bli_'
}

@test "it exports MKL's BLAS-like extensions and service functions" {
    [[ -n ${MKL_DIR:-} ]] || skip "MKL_DIR does not name a folder with libmkl_rt.so"
    assert_covers "$MKL_DIR/libmkl_rt.so" '^(cblas_|MKL_[A-Z][a-z])' \
        '_(64)?$|e[45]m[23]|(32|hgemm)_(pack|compute)|_mpi'
}

@test "an extension that its BLAS lacks comes from the program's LAPACK, and probes see none" {
    use_libraries "$STAND_IN_DIR" "$REFERENCE_BLAS_DIR" "$REFERENCE_LAPACK_DIR"
    run -0 --separate-stderr env LD_DEBUG=files "$ABI/extension_user"
    assert_equal "$output" "3 4, no MKL"
    # shellcheck disable=SC2154
    [[ $stderr != *libopenblas* ]]
}

@test "on LD_LIBRARY_PATH it offloads, over the library that it hides" {
    use_libraries "$STAND_IN_DIR" "$OPENBLAS_DIR"
    check_spelling "" libblas.so.3 "" _ 4 fortran
    check_spelling "" libblas.so.3 cblas_ "" 4 rows
    assert_equal "$(report .blas)" "$(realpath "$OPENBLAS_DIR/libblas.so.3")"
}

@test "together with the preload, each call is counted once" {
    use_libraries "$STAND_IN_DIR" "$REFERENCE_BLAS_DIR"
    check_spelling "$SHIM libblas.so.3" - cblas_ "" 4 rows
    check_spelling "$SHIM" libblas.so.3 cblas_ "" 4 rows
}

@test "it forwards to the reference library" {
    use_libraries "$STAND_IN_DIR" "$REFERENCE_BLAS_DIR"
    check_level_1
}

@test "it forwards to OpenBLAS, and finds elsewhere what that lacks" {
    use_libraries "$STAND_IN_DIR" "$OPENBLAS_DIR"
    check_level_1
    require_command python3
    require_file "$SYSTEM_LIB_DIR/blas/libblas.so.3"
    run -0 python3 -c 'from ctypes import *
one, x, dot = byref(c_int(1)), byref(c_float(3)), c_float()
CDLL("libblas.so.3").sdotsub_(one, x, one, x, one, byref(dot))
print(dot.value)'
    assert_equal "$output" 9.0
}

@test "a program linked against it runs, and its xerbla may throw" {
    use_libraries "$STAND_IN_DIR" "$REFERENCE_BLAS_DIR"
    run -0 offloaded LD_PRELOAD= "$ABI/caller_with_stand_in" throw
    assert_equal "$(xargs <<<"$output")" "xerbla: STRSV 8 caught 4"
    assert_report '.routines.strsv | .calls == 3 and .gpu == 2'
}

@test "LAPACK runs on it" {
    use_libraries "$STAND_IN_DIR" "$REFERENCE_LAPACK_DIR"
    run -0 offloaded LD_PRELOAD= "$EVERY_ROUTINE" liblapack.so.3 "" _ 4 lapack
    assert_equal "$output" "$(expected lapack)"
    assert_offloaded stbsv ztrsm
}

@test "a plugin's xerbla gets the errors of the library behind it" {
    use_libraries "$STAND_IN_DIR" "$REFERENCE_BLAS_DIR"
    run -0 "$ABI/plugin_host" "$ABI/illegal_with_handler.so" solve_illegally global
    assert_equal "${lines[*]}" "plugin's handler: STRSV 8 returned no global BLAS"
}

@test "it finds the engine, also through a link" {
    use_reference_libraries
    ln -s "$STAND_IN" "$BATS_TEST_TMPDIR/libblas.so.3"
    use_libraries "$BATS_TEST_TMPDIR"
    offloaded LD_PRELOAD= "$FIXTURES/steps" sgemv
    assert_all_offloaded sgemv
    assert_engine_is_separate
}

@test "it resolves neither to itself through links, nor to another copy" {
    cd "$BATS_TEST_TMPDIR"
    mkdir -p alternative copy/blaslift
    ln -s "$STAND_IN" alternative/libblas.so.3
    ln -s "$STAND_IN" alternative/libblas.so
    cp "$STAND_IN" copy/blaslift/
    cp "$SHIM" copy/
    use_libraries "$PWD/alternative" "$PWD/copy/blaslift" "$STAND_IN_DIR"
    run -0 --separate-stderr preloaded LD_PRELOAD= BLASLIFT_BLAS=libblas.so.3 "$ABI/caller" threads
    assert_equal "$output" 32
    # shellcheck disable=SC2154
    assert_contains "$stderr" "BLASLIFT_BLAS=libblas.so.3 is not a real BLAS"
    assert_report '.routines.strsv.calls == 16 and (.blas | contains("blaslift") | not)'
}

@test "as the system's alternative, with only the reference library left, it finds that" {
    require_file "$REFERENCE_BLAS_DIR/libblas.so.3" /etc/alternatives/libblas.so.3-*
    [[ $REFERENCE_BLAS_DIR == /usr/lib/* ]] || skip "the reference library is not the system's"
    unshare --mount true 2>/dev/null || skip "cannot make a mount namespace"
    local links=$BATS_TEST_TMPDIR/alternatives
    cp -a /etc/alternatives "$links"
    rm -f "$links"/lib{openblas,blis}.so*
    ln -sf "$STAND_IN" "$links"/libblas.so.3-*
    # shellcheck disable=SC2016
    run -0 preloaded LD_PRELOAD= LD_LIBRARY_PATH= unshare --mount \
        sh -c 'mount --bind "$1" /etc/alternatives && exec "$2" threads' - "$links" "$ABI/caller"
    assert_equal "$output" 32
    assert_contains "$(report .blas)" /blas/libblas.so.3
}

@test "copied without the shim, it says what is missing" {
    cp "$STAND_IN" "$BATS_TEST_TMPDIR"
    use_libraries "$BATS_TEST_TMPDIR"
    run -127 "$ABI/caller" threads
    assert_contains "$output" "blaslift: the stand-in libblas cannot load libblaslift.so"
}

@test "dlsym finds an extension only if the real library has it" {
    require_file "$OPENBLAS_DIR" "$REFERENCE_BLAS_DIR"
    run -0 env LD_LIBRARY_PATH="$STAND_IN_DIR:$REFERENCE_BLAS_DIR" "$ABI/prober" saxpby_
    assert_equal "${lines[0]}" "saxpby_ absent"
    run -0 env LD_LIBRARY_PATH="$STAND_IN_DIR:$OPENBLAS_DIR" "$ABI/prober" saxpby_
    assert_equal "${lines[0]}" "saxpby_ $STAND_IN"
}
