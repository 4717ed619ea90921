#!/usr/bin/env bats
# blaslift profile
# shellcheck disable=SC2154

load common

STEPS=$FIXTURES/steps

setup() {
    require_file "$BUILD_DIR/lib/blaslift/profiler.so"
    cd "$BATS_TEST_TMPDIR" || return
}

# profile [OPTION...] -- PROGRAM...: the JSON goes to $REPORT.
profile() {
    run -0 --separate-stderr "$CLI" profile --json="$REPORT" "$@"
}

@test "a compiled program runs on its own library, and only outermost calls count" {
    use_reference_libraries
    require_example heat_rod
    profile -- "$EXAMPLES/heat_rod" 300000 3
    assert_equal "$output" "$("$EXAMPLES/heat_rod" 300000 3)"
    assert_report '.format == 1 and (.routines | map_values(.calls)) == {spbtrf: 1, spbtrs: 3, sgbmv: 3}
        and all(.routines[]; .supported and .small_calls == 0)
        and .routines.spbtrs.typical_size == "n=300000 k=3 nrhs=1"
        and ([.routines[].seconds] | add) <= .seconds and .predicted_seconds <= .predicted_seconds_here'
    assert_contains "$stderr" "Prediction"
    ((${#stderr_lines[@]} <= 24))
}

@test "sizes are read through CBLAS too" {
    require_wheels
    profile -- "$WHEEL_PYTHON" -c 'import numpy as n
for kind in "fdD": assert (n.ones((500, 400), kind) @ n.ones((400, 300), kind) == 400).all()'
    assert_report '[.routines | .sgemm, .dgemm, .zgemm | .typical_size] | unique == ["m=500 n=300 k=400"]'
}

@test "small calls are told apart, and those of children and killed processes count" {
    # shellcheck disable=SC2016
    profile -- sh -c '"$0" sscal=1 child=2; "$0" sscal=4 kill; true' "$STEPS"
    assert_report '.routines.sscal | .calls == 7 and .small_calls == 7'
    assert_report '.predicted_seconds == .seconds'
    assert_contains "$stderr" "blaslift will not help this program"
}

@test "on the wheels, it names the routines that blaslift lacks" {
    "$WHEEL_PYTHON" -c 'import joblib' 2>/dev/null || skip "joblib is not installed"
    profile -- "$WHEEL_PYTHON" "$BATS_TEST_DIRNAME/fixtures/python/job.py" sylvester
    assert_report '.routines | .dtrsyl.calls == 1 and all(.dtrsyl, .zdotc; .supported == false)
        and .dgees.supported and .dsyevd.supported and .dsyevd.typical_size == "n=400" and (has("dsytrd") | not)'
}

@test "the functions of a program's own library are left alone, though a BLAS is linked into it" {
    require_command cc
    echo 'void dgemm_(void) {} int count_(void) { return 42; }' | cc -shared -fPIC -xc - -o libown.so
    echo 'int count_(void); int main(void) { return count_() != 42; }' | cc -xc - -xnone "$PWD/libown.so" -o own
    profile -- ./own
    assert_report '.routines == {}'
}

@test "it says how many routines were left out, if a program calls too many different ones" {
    require_command cc
    printf 'void %s_(void) {}\n' dgemm dwork{1..520}x | cc -shared -fPIC -xc - -o libblas.so
    { printf 'void dwork%sx_(void);' {1..520} && echo "int main(void) { $(printf 'dwork%sx_();' {1..520}) }"; } |
        cc -xc - -xnone "$PWD/libblas.so" -o many
    profile -- ./many
    assert_report '.routines | length == 511 and all(.calls == 1)'
    assert_contains "$stderr" "Left out: 9 references"
}

@test "a program that fails or is stopped in a call gets no verdict against blaslift" {
    run -7 "$CLI" profile -- "$STEPS" sscal exit=7
    assert_contains "$output" "this profile cannot tell"
    require_command cc
    echo 'void _exit(int); void dgemm_(void) { _exit(0); }' | cc -shared -fPIC -xc - -o libblas.so
    echo 'void dgemm_(void); int main(void) { dgemm_(); }' | cc -xc - -xnone "$PWD/libblas.so" -o stopped
    profile -- ./stopped
    assert_contains "$stderr" "a call of dgemm that never returned"
}

@test "threads that take turns count as one caller" {
    require_wheels
    OPENBLAS_NUM_THREADS=1 profile -- "$WHEEL_PYTHON" -c 'import numpy, concurrent.futures as f
a, threads = numpy.ones((500, 500)), [f.ThreadPoolExecutor(1) for _ in range(6)]
for thread in 6 * threads: thread.submit(a.dot, a).result()'
    assert_report '.routines.dgemm.calls == 36 and .concurrency < 1.1'
}

@test "the ordinary shim exports none of the routines that it lacks" {
    run -1 grep -c dtrsyl "$SHIM"
}

@test "it says so if the program links no BLAS, and otherwise does not" {
    profile -- true
    assert_contains "$stderr" "links no BLAS or LAPACK dynamically. If it has a static BLAS"
    profile -- "$STEPS"
    assert_report '.links_blas and .routines == {}'
    assert_contains "$stderr" "loads a shared BLAS but never calls it"
}

@test "a card's name may be written loosely, and mistakes get a message" {
    profile --gpu rtx4090 "$STEPS" sscal
    assert_report '.gpu == "rtx4090"'
    while IFS='|' read -r status arguments message; do
        # shellcheck disable=SC2086
        run "-$status" "$CLI" profile $arguments
        assert_contains "$output" "$message"
    done <<END
2|--gpu=Z9 true|unknown GPU "Z9"; name the nearest model
2|--json -- true|--json needs a value
2|--json=missing/p.json true|cannot write "missing/p.json"
2|--jason true|unknown option "--jason"
2|--|no program to run
127|./absent|cannot run "./absent"
END
}

@test "tiny calls are sampled, and no worker's large call among them is missed" {
    require_command cc
    use_reference_libraries
    cc -pthread "$SOURCE_DIR/bench/tiny_calls.c" "$REFERENCE_BLAS_DIR/libblas.so.3" -o tiny_calls
    profile -- ./tiny_calls 4 200000
    assert_report '.routines | keys == ["ddot", "dgemv"] and all(.[].small_calls; . > 790000 and . <= 800000)
        and (.dgemv | .calls - .small_calls == 4 and .typical_size == "m=1000 n=1000")'
    BLASLIFT_DISABLE=dgemv profile -- ./tiny_calls 1 1
    grep 'dgemv .* leaves it  *m=1000 n=1000' <<<"$stderr"
    [[ $stderr != *"takes it"* ]]
}

@test "a lacked routine has a size, and what NumPy tries at its import is not named" {
    require_wheels
    profile -- "$WHEEL_PYTHON" -c 'import numpy; x = numpy.ones(3000000); x.dot(x)'
    assert_report '.routines.ddot.typical_size == "n=3000000" and .routines.sdot.calls == 1'
    [[ $stderr == *"ddot "*"lacks it"* && $stderr != *sdot* ]]
}

@test "the calls inside an untimed one are not the program's" {
    require_command cc
    use_reference_libraries
    echo 'void dposv_(); int main(void) { int n = 2, info; for (int i = 0; i < 9999; i++) {
        double a[] = {2, 1, 1, 2}, b[4] = {1}; dposv_("U", &n, &n, a, &n, b, &n, &info, 1L); } }' |
        cc -std=c11 -xc - -xnone "$REFERENCE_LAPACK_DIR/liblapack.so.3" -o solver
    profile -- ./solver
    assert_report '.routines | keys == ["dposv"]'
}

@test "counts that cannot be written are not held against blaslift" {
    # shellcheck disable=SC2016
    run -0 "$CLI" profile -- sh -c 'trap "" XFSZ; ulimit -f 1; exec "$0" sscal' "$STEPS"
    assert_contains "$output" "cannot write its counts"
    assert_contains "$output" "The counts could not all be written"
}
