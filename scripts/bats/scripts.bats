#!/usr/bin/env bats
# The scripts that judge the other tests can themselves fail.

load common

# count STATUS < LOG
count() {
    awk -v status="$1" -f "$SOURCE_DIR/scripts/lib/count.awk"
}

# difference EXPECTED GOT
difference() {
    awk -v tolerance=1e-6 -f "$SOURCE_DIR/scripts/lib/difference.awk" <(echo "$1") <(echo "$2")
}

# fake_command NAME CODE: first on the PATH.
fake_command() {
    printf '#!/bin/sh\n%s\n' "$2" >"$BATS_TEST_TMPDIR/$1"
    chmod +x "$BATS_TEST_TMPDIR/$1"
    PATH=$BATS_TEST_TMPDIR:$PATH
}

@test "the count tells passed, failed and skipped cases apart" {
    assert_equal "$(count 1 <<<$'1..3\nok 1 a\nok 2 b # skip why\nnot ok 3 c\n# ok 4 quoted')" '1 1 1'
    assert_equal "$(count 0 <<'LOG'
[ RUN      ] a
[       OK ] a
[ RUN      ] b
[  SKIPPED ] b
[  SKIPPED ] 1 test(s), listed below:
[  SKIPPED ] b
LOG
    )" '1 0 1'
}

@test "a skip fails unless its reason is on the list, if there is one" {
    local list=$BATS_TEST_TMPDIR/list
    printf '# not this\n\nknown\n' >"$list"
    run -0 awk -v status=0 -v allowed="$list" -f "$SOURCE_DIR/scripts/lib/count.awk" <<'LOG'
ok 1 a # skip known
ok 2 b # skip # not this
1: [ RUN      ] c
2: [ RUN      ] d
1: skipped: known
2: [  SKIPPED ] d
1: [  SKIPPED ] c
1: [ RUN      ] e
1: [  SKIPPED ] e
3: skipped: known
4: skipped: unknown
3/4 Test #3: first ...***Skipped   0.01 sec
4/4 Test #4: second ...***Skipped   0.01 sec
LOG
    assert_equal "${lines[0]}" '0 4 3'
    assert_contains "$output" "$list: unknown"
    assert_contains "$output" "$list: no reason was given"
}

@test "a program that fails after its cases passed is a failure" {
    assert_equal "$(count 139 <<<'ok 1 a')" '1 1 0'
    assert_equal "$(count 8 <<'LOG'
1: [ RUN      ] a
1: [       OK ] a
1/3 Test #1: leaks ....***Failed    0.01 sec
2/3 Test #2: plain ....   Passed    0.01 sec
3/3 Test #3: absent ...***Skipped   0.01 sec
LOG
    )" '2 1 1'
}

@test "answers differ if one is off, missing or not a number" {
    run -0 difference 'result a 1.0E+000' 'result a 1.0000001e+00'
    run -1 difference 'result a 1' 'result a 0.99999'
    run -1 difference 'result a 1' 'result a NaN'
    run -1 difference $'result a 1\nresult b 1' 'result a 1'
    run -1 difference '' ''
}

@test "gpu-check.sh fails where there is no GPU" {
    fake_command nvidia-smi 'exit 9'
    run -1 "$SOURCE_DIR/scripts/gpu-check.sh" --prebuilt "$BUILD_DIR" fortran
    assert_contains "$output" 'no NVIDIA GPU'
}

@test "gpu-check.sh runs a moved build without CMake, and stops a suite that hangs" {
    require_host_backend
    require_file "$BUILD_DIR/fortran_tests/band_storage"
    local moved="$BATS_TEST_TMPDIR/moved build"
    mkdir "$moved"
    cp -r "$BUILD_DIR"/{lib,fortran_tests} "$moved"
    fake_command nvidia-smi 'echo GPU 0: none'
    fake_command cmake 'exit 1'
    local check=(env -u LOG_DIR TEST_BACKEND="$moved/lib/blaslift/host.so"
        "$SOURCE_DIR/scripts/gpu-check.sh" --prebuilt "$moved")

    run -0 "${check[@]}" fortran
    [[ ${lines[-1]} =~ ^[1-9][0-9]+\ passed,\ 0\ failed,\ 0\ skipped$ ]]

    fake_command hang 'exec tail -f /dev/null'
    cp "$BATS_TEST_TMPDIR/hang" "$moved/fortran_tests"
    SUITE_TIMEOUT=1 run -1 "${check[@]}" fortran=hang
    assert_contains "$output" 'timed out'
    assert_equal "${lines[-1]}" '0 passed, 1 failed, 0 skipped'
}

@test "configuring again looks for a compiler that was missing, and keeps one that was found" {
    local folder=$BATS_TEST_TMPDIR
    printf '%s\n' CMAKE_CUDA_COMPILER:FILEPATH=NOTFOUND CMAKE_Fortran_COMPILER:FILEPATH=/bin/f95 \
        >"$folder/CMakeCache.txt"
    # The output of CMake shows only if it fails.
    fake_command cmake 'echo "$*"; exit 1'
    # shellcheck disable=SC2016
    run -1 bash -c 'source "$1/scripts/lib/setup.sh" && configure "$2"' _ "$SOURCE_DIR" "$folder"
    assert_contains "$output" '-U CMAKE_CUDA_COMPILER'
    [[ $output != *Fortran* ]]
}

@test "the linter of modules finds a circle, and a folder with too many" {
    cd "$BATS_TEST_TMPDIR"
    mkdir part
    touch part/{first,second}.h
    echo '#include "part/second.h"' >part/first.c
    run -0 "$SOURCE_DIR/scripts/modules.py" part/*
    echo '#include "first.h"' >part/second.c
    run -1 "$SOURCE_DIR/scripts/modules.py" part/*
    assert_contains "$output" 'part/first -> part/second'
    rm part/second.c
    touch part/{1..12}.c
    run -0 "$SOURCE_DIR/scripts/modules.py" part/*
    touch part/13.c
    run -1 "$SOURCE_DIR/scripts/modules.py" part/*
    assert_contains "$output" 'part has 15 modules'
}

@test "each script explains itself, and names an argument that it does not know" {
    local script
    for script in demo test lint gpu-check compare-programs; do
        run -0 "$SOURCE_DIR/scripts/$script.sh" --help
        assert_contains "${lines[0]}" "Usage: scripts/$script.sh"
        run -2 "$SOURCE_DIR/scripts/$script.sh" nonsense
        assert_contains "$output" "unknown argument 'nonsense'"
    done
    run -2 "$SOURCE_DIR/scripts/gpu-check.sh" --prebuilt
    assert_contains "$output" "needs a folder"
}
