#!/usr/bin/env bats
# The report that a process writes at exit.
# shellcheck disable=SC2154

load common

STEPS=$FIXTURES/steps

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

calls_in() {
    jq .routines.sscal.calls "$1"
}

@test "the JSON says where calls ran, what moved, and what to do" {
    offloaded BLASLIFT_MIN_BYTES=1k "$STEPS" sgemv=3 sscal=2
    assert_offloaded sgemv
    assert_report '.format == 1 and (.blas | test("blas")) and .backend_problem == null
        and (.device | length > 0) and .device_index == 0
        and (.routines | keys) == ["sgemv", "sscal"]'
    assert_report '.routines.sgemv | [.calls, .gpu, .reused, .hashed, .tracked, .cpu] == [3,3,2,2,0,0]
        and .bytes_up >= 64 * 64 * 4 and .bytes_up < 2 * 64 * 64 * 4 and .bytes_down == 3 * 64 * 4
        and .gpu_seconds > 0 and .cpu_reasons == {}'
    assert_report '.routines.sscal | .calls == 2 and .cpu == 2 and .cpu_reasons == {"small": 2}'
    assert_report '.hash_seconds > 0 and .untracked == null'
    assert_report '(.advice | keys) - ["hashed"] == ["small"] and (.advice.small | test("BLASLIFT_MIN_BYTES"))'
}

@test "the table says the same for people" {
    run -0 --separate-stderr offloaded BLASLIFT_REPORT=stderr BLASLIFT_MIN_BYTES=1k \
        BLASLIFT_REUSE=hash "$STEPS" sgemv=3 sscal=2
    assert_equal "$output" ""
    table=$(tr -s ' ' <<<"$stderr")
    assert_contains "$table" "Backend: $TEST_BACKEND_NAME on device 0"
    assert_contains "$table" "sgemv 3 3 2 0 "
    assert_contains "$table" "total 5 3 2 2 "
    assert_contains "$table" $'small: 2 sscal\n too small to gain'
    assert_contains "$table" "0 by write tracking, 2 by hash"
}

@test "it says why there is no backend" {
    run -0 offloaded BLASLIFT_BACKEND="$PWD/missing.so" "$STEPS" sgemv
    assert_report '.backend == null and .device_index == null
        and (.backend_problem | test("missing.so")) and .routines.sgemv.cpu_reasons.no_gpu == 1'
}

@test "a process with no BLAS call writes nothing" {
    preloaded "$STEPS"
    [[ ! -e $REPORT ]]
    run -0 preloaded BLASLIFT_REPORT=stderr "$STEPS"
    assert_equal "$output" ""
}

@test "calls from exit handlers and library destructors are counted" {
    preloaded "$STEPS" atexit destructor sscal
    assert_equal "$(counter sscal calls)" 3
    preloaded "$STEPS" destructor
    assert_equal "$(counter sscal calls)" 1
}

@test "a relative path is fixed at the first call, and %p is the process id" {
    mkdir -p '100%p/elsewhere' && cd '100%p'
    pid=$(preloaded BLASLIFT_REPORT=r-%p.json "$STEPS" pid sscal chdir=elsewhere)
    assert_equal "$(jq .pid "r-$pid.json")" "$pid"
}

@test "the BLAS is named even if its path is relative to a directory that the program has left" {
    require_file "$REFERENCE_BLAS_DIR/libblas.so.3"
    ln -s "$REFERENCE_BLAS_DIR" here
    preloaded LD_LIBRARY_PATH=here "$STEPS" chdir=/ sscal
    assert_report '.blas == "here/libblas.so.3"'
}

@test "a forked child counts from zero, in a file of its own" {
    # One child comes before the parent's first call, and one makes no call.
    mapfile -t children < <(preloaded "$STEPS" child=2 sscal=5 child=3 child=0)
    assert_equal "$(calls_in report.json)" 5
    assert_equal "$(calls_in "report.${children[0]}.json")" 2
    assert_equal "$(calls_in "report.${children[1]}.json")" 3
    [[ ! -e report.${children[2]}.json ]]
}

@test "each rank writes its own file" {
    for rank in 0 1 2; do
        env LD_PRELOAD="$SHIM" BLASLIFT_REPORT=r.json OMPI_COMM_WORLD_LOCAL_RANK=$((rank % 2)) \
            OMPI_COMM_WORLD_RANK=$rank "$STEPS" sscal=$((rank + 1))
    done
    assert_equal "$(jq -c '[.rank, .routines.sscal.calls]' r.json r.rank{1,2}.json | tr -d '\n')" \
        '[0,1][1,2][2,3]'
}

@test "the JSON is valid whatever bytes a path holds" {
    require_file "$REFERENCE_BLAS_DIR/libblas.so.3"
    folder=$PWD/$'a"b\\c\n\x01\xff\xc3\xa9'
    mkdir "$folder"
    cp "$REFERENCE_BLAS_DIR/libblas.so.3" "$folder/real.so"
    preloaded BLASLIFT_BLAS="$folder/real.so" "$STEPS" sscal
    iconv -f UTF-8 -t UTF-8 "$REPORT" >/dev/null
    assert_report '.blas | endswith("/a\"b\\c\n\u0001\ufffd\u00e9/real.so")'
}

@test "the program's locale changes neither settings nor numbers" {
    localedef -i de_DE -f ISO-8859-1 ./de_DE || skip "there is no source of a German locale"
    run -0 offloaded LOCPATH="$PWD" BLASLIFT_MIN_BYTES=1.5k BLASLIFT_REPORT=stderr \
        "$STEPS" locale=de_DE sgemv
    assert_contains "$output" " 16.3 KiB "
    [[ ! $output =~ [0-9],[0-9] ]]
    offloaded LOCPATH="$PWD" "$STEPS" locale=de_DE sgemv
    assert_report '.routines.sgemv.gpu_seconds > 0'
}

@test "an unwritable report gets a warning and keeps the exit status" {
    mkfifo unread
    for path in "$PWD/missing/r.json" "$PWD" "$PWD/unread" /dev/full; do
        run -7 preloaded BLASLIFT_REPORT="$path" "$STEPS" sscal exit=7
        assert_equal "${#lines[@]}" 1
        assert_contains "$output" "blaslift: cannot write the report (BLASLIFT_REPORT) to \"$path\": "
    done
}

@test "neither a closed pipe nor a limit on file size kills the program" {
    run -7 preloaded BLASLIFT_REPORT=stderr BLASLIFT_LOG=2 env --default-signal=PIPE \
        "$STEPS" break-stderr sscal exit=7
    run -7 preloaded prlimit --fsize=10 "$STEPS" sscal exit=7
    assert_contains "$output" "File too large"
}

@test "a report to /dev/stdout keeps what the file holds" {
    { echo '"earlier"' && preloaded BLASLIFT_REPORT=/dev/stdout "$STEPS" sscal; } >out
    assert_equal "$(jq --slurp -c '[.[0], .[1].format]' out)" '["earlier",1]'
}

# assert_report_follows_count [NAME=VALUE...] PROGRAM...: the program counts to 5000.
assert_report_follows_count() {
    preloaded BLASLIFT_REPORT=stderr "$@" >log 2>&1
    head -n 5000 log | cmp - <(seq 5000)
    (($(wc -l <log) > 5000))
}

@test "the report follows what C had buffered" {
    for destination in stderr /dev/stdout "$PWD/missing/r.json"; do
        assert_report_follows_count BLASLIFT_REPORT="$destination" "$STEPS" sscal count=5000
    done
}

@test "the report follows what Fortran had buffered" {
    require_command gfortran
    echo "real x(1); x = 1; call sscal(1, 2.0, x, 1); print '(i0)', (i, i = 1, 5000); end" >count.f90
    gfortran -o count count.f90 -l:libblas.so.3
    assert_report_follows_count ./count
}

@test "the report follows what Python had buffered" {
    require_wheels
    assert_report_follows_count "$WHEEL_PYTHON" -c \
        'import numpy; numpy.eye(9) @ numpy.eye(9); print(*range(1, 5001), sep="\n")'
}

@test "the manual explains every key and reason" {
    offloaded BLASLIFT_MIN_BYTES=1k "$STEPS" sgemv
    manual=$(<"$SOURCE_DIR/docs/settings.md")
    for name in $(report 'keys[], (.routines.sgemv | keys[])') \
        $(sed -n 's/^ *X(\([a-z_]*\),.*/\1/p' "$SOURCE_DIR/shim/problem/reason.h"); do
        [[ $manual == *"\`$name\`"* ]] || assert_equal "nothing" "$name in docs/settings.md"
    done
}

@test "the time saved says how many threads it is summed over" {
    require_command python3
    local program='
import ctypes as c, sys, threading
def scale():
    for _ in range(2):
        c.CDLL(None).sscal_(c.byref(c.c_int(999)), c.byref(c.c_float(2)), (c.c_float * 999)(), c.byref(c.c_int(1)))
for _ in range(int(sys.argv[1])):
    threading.Thread(target=scale).start()'
    run -0 offloaded BLASLIFT_REPORT=stderr python3 -c "$program" 3
    assert_contains "$output" " in 3 threads together"
    run -0 offloaded BLASLIFT_REPORT=stderr python3 -c "$program" 1
    assert_contains "$output" "  sscal "
    [[ $output != *together* ]]
}
