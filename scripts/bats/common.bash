# Shared by every BATS file, through `load common`. Each location yields to the environment, so
# the tests also run on a build folder, and on libraries, that were copied from another machine.
# shellcheck shell=bash disable=SC2034

bats_require_minimum_version 1.5.0

SOURCE_DIR=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
: "${BUILD_DIR:=$SOURCE_DIR/build}"
SHIM=$BUILD_DIR/lib/libblaslift.so
STAND_IN_DIR=$BUILD_DIR/lib/blaslift
HOST_BACKEND=$BUILD_DIR/lib/blaslift/host.so
CUDA_BACKEND=$BUILD_DIR/lib/blaslift/cuda.so
ENGINE=$BUILD_DIR/lib/blaslift/blaslift-engine
CLI=$BUILD_DIR/bin/blaslift
FIXTURES=$BUILD_DIR/fixtures
EXAMPLES=$BUILD_DIR/examples
: "${TEST_BACKEND:=$HOST_BACKEND}"
# What the report calls it: host or cuda.
TEST_BACKEND_NAME=$(basename "$TEST_BACKEND" .so)
REPORT=${BATS_TEST_TMPDIR:-${BATS_FILE_TMPDIR:-}}/report.json

# Debian's layout. Each of these folders holds a libblas.so.3 or a liblapack.so.3.
: "${SYSTEM_LIB_DIR:=/usr/lib/$HOSTTYPE-linux-gnu}"
: "${REFERENCE_BLAS_DIR:=$SYSTEM_LIB_DIR/blas}"
: "${REFERENCE_LAPACK_DIR:=$SYSTEM_LIB_DIR/lapack}"
: "${OPENBLAS_DIR:=$SYSTEM_LIB_DIR/openblas-pthread}"
: "${BLIS_DIR:=$SYSTEM_LIB_DIR/blis-pthread}"
: "${REFERENCE_BLAS64_DIR:=$SYSTEM_LIB_DIR/blas64}"
# Netlib's test programs and their input files. LAPACK's need libtmglib.so.3.
: "${BLAS_TESTS_DIR:=$REFERENCE_BLAS_DIR}"
: "${LAPACK_TESTS_DIR:=$REFERENCE_LAPACK_DIR}"
# A Python with NumPy's and SciPy's wheels. scripts/test.sh makes this environment.
if [[ -z ${WHEEL_PYTHON:-} ]]; then
    WHEEL_PYTHON=$BUILD_DIR/venv/bin/python
    [[ -x $WHEEL_PYTHON ]] || WHEEL_PYTHON=python3
fi
# Cases that need one of these are skipped while it is unset:
#   MKL_DIR       holds libmkl_rt.so, as DIR/lib does after `micromamba create -p DIR mkl`
#   CONDA_PYTHON  a conda environment's Python, with scikit-learn
# PACKAGE_WHEEL names a wheel of blaslift to test, in place of building one.
# TEST_DOUBLE gives every test that value of BLASLIFT_DOUBLE.

# The developer's own settings must not reach the programs under test.
unset "${!BLASLIFT_@}" NVBLAS_CONFIG_FILE
[[ -z ${TEST_DOUBLE:-} ]] || export BLASLIFT_DOUBLE=$TEST_DOUBLE
# Nothing may outlive its test.
export BLASLIFT_LINGER=0
# Such a variable is part of an engine's name, so tests that run side by side share no engine.
export HOST_BACKEND_TEST=$REPORT

# --- Running programs. Each takes [NAME=VALUE...] PROGRAM [ARGUMENT...], as env does.

# With the shim and default settings. The report goes to $REPORT.
preloaded() {
    rm -f "$REPORT"
    env LD_PRELOAD="$SHIM" BLASLIFT_REPORT="$REPORT" "$@"
}

# With every supported call forced onto $TEST_BACKEND.
offloaded() {
    preloaded BLASLIFT_MODE=gpu BLASLIFT_MIN_BYTES=0 BLASLIFT_BACKEND="$TEST_BACKEND" "$@"
}

# For `blaslift info`, which then finds only the engines whose sockets are in $SOCKET_TABLE.
seeing_own_engines() {
    [[ -e $FIXTURES/own_sockets.so ]] || return
    env LD_PRELOAD="$FIXTURES/own_sockets.so" "$@"
}

# use_libraries FOLDER...: the rest of this test finds libblas and liblapack there first.
use_libraries() {
    require_file "$@"
    local IFS=:
    export LD_LIBRARY_PATH="$*${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

use_reference_libraries() {
    require_file "$REFERENCE_BLAS_DIR/libblas.so.3" "$REFERENCE_LAPACK_DIR/liblapack.so.3"
    use_libraries "$REFERENCE_BLAS_DIR" "$REFERENCE_LAPACK_DIR"
}

# --- Reading $REPORT

# report FILTER: the value of a jq filter, such as .backend.
report() {
    jq --raw-output "$1" "$REPORT"
}

# counter ROUTINE KEY: one of the routine's counters or CPU reasons; 0 if it is not listed.
counter() {
    jq --arg routine "$1" --arg key "$2" \
        '.routines[$routine] | .[$key] // .cpu_reasons[$key] // 0' "$REPORT"
}

# assert_report FILTER: the jq filter is true.
assert_report() {
    jq --exit-status "$1" "$REPORT" >/dev/null && return
    echo "the report fails: $1" >&2
    cat "$REPORT" >&2
    return 1
}

# assert_offloaded ROUTINE...: the backend delivered at least one call of each.
assert_offloaded() {
    local routine filter=".backend == \"$TEST_BACKEND_NAME\""
    for routine; do filter+=" and .routines.$routine.gpu > 0"; done
    assert_report "$filter"
}

# assert_all_offloaded ROUTINE...: it delivered every call of each.
assert_all_offloaded() {
    local routine filter=true
    for routine; do filter+=" and .routines.$routine.cpu == 0"; done
    assert_offloaded "$@" && assert_report "$filter"
}

# The GPU calls ran in another process.
assert_engine_is_separate() {
    assert_report '.engine_pid != null and .engine_pid != .pid'
}

# --- Other assertions

assert_equal() {
    [[ $1 == "$2" ]] && return
    printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2
    return 1
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'no "%s" in:\n%s\n' "$2" "$1" >&2
    return 1
}

# --- Skipping what cannot run here

require_file() {
    local path
    for path; do [[ -e $path ]] || skip "there is no $path"; done
}

require_command() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

require_gpu() {
    [[ $TEST_BACKEND_NAME == cuda ]] || skip "needs a GPU: scripts/gpu-check.sh runs it"
}

require_host_backend() {
    [[ $TEST_BACKEND_NAME == host ]] || skip "needs the host backend"
}

require_wheels() {
    "$WHEEL_PYTHON" -c 'import numpy, scipy' 2>/dev/null || skip "NumPy and SciPy are not installed"
}

# It was built, and the libraries that it was linked to are on this machine too.
require_example() {
    require_file "$EXAMPLES/$1"
    [[ $(ldd "$EXAMPLES/$1") != *'not found'* ]] || skip "a library that $1 needs is not installed"
}
