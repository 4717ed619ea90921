#!/usr/bin/env bash
# Usage: scripts/gpu-check.sh [--prebuilt FOLDER] [STAGE[=NAME,...]...]
#
# Runs the test suites on a real GPU, side by side. With no stage, it runs all five:
#   c          the C tests labelled `backend`
#   fortran    the Fortran tests
#   bats       the BATS files
#   memcheck   those C tests, scaled down, under compute-sanitizer's memcheck
#   racecheck  enough of them to run every kernel that has shared memory, under racecheck
# NAMEs choose among a stage's programs or files, as in bats=netlib_blas,examples.
#
# --prebuilt takes a build folder, even one from another machine, and installs and builds nothing.
#
# Environment: JOBS (suites at once: the cores, at most 8), SUITE_TIMEOUT (seconds for each: 900),
# LOG_DIR, TEST_FILTER (for the C tests), TEST_SCALE (their size in stage c: 6), SANITIZER_SCALE
# (their size under compute-sanitizer: 0), and the locations in scripts/bats/common.bash.
set -euo pipefail
if [[ ${1-} == --prebuilt && $# -gt 1 ]]; then
    BUILD_DIR=$2 prebuilt=true
    shift 2
else
    prebuilt=false
fi
# Processes take turns on the GPU, so more of them only wait.
: "${JOBS:=$(($(nproc) < 8 ? $(nproc) : 8))}" "${SUITE_TIMEOUT:=900}" "${SANITIZER_SCALE:=0}"
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"
# shellcheck source=scripts/lib/suites.sh
source "$SOURCE_DIR/scripts/lib/suites.sh"

# start_programs STAGE LIST NAMES [WRAPPER...]: the named programs, or all that the build listed,
# from the list's folder.
start_programs() {
    local stage=$1 list=$BUILD_DIR/$2 programs name
    read -ra programs <<<"$3"
    shift 3
    if ((${#programs[@]} == 0)) && [[ -e $list ]]; then mapfile -t programs <"$list"; fi
    ((${#programs[@]})) || record "$stage" 0 0 1 "these tests were not built"
    for name in "${programs[@]}"; do
        start_suite "$stage-$name" env BLASLIFT_BACKEND="$TEST_BACKEND" "$@" "${list%/*}/$name"
    done
}

# The sanitizer does not follow the engine's own process.
# The tests provoke failed CUDA calls, such as an allocation that is too large.
# Only our kernels are checked, since racecheck reports hazards inside cuBLAS's syr2k.
SANITIZER=(TEST_SCALE="$SANITIZER_SCALE" BLASLIFT_ENGINE=inside TEST_ENGINE=inside
    compute-sanitizer --error-exitcode 1 --report-api-errors no --require-cuda-init no
    --kernel-name kns=run_teams)

# It spends milliseconds on each launch that it checks, and finds races only in shared memory.
start_racecheck() {
    local name filter without_shared_memory=()
    for name in ForEachElement TallyStrips CopyRuns; do
        without_shared_memory+=(--kernel-name-exclude "kns=$name")
    done
    for name in ${1:-accuracy conformance}; do
        filter='*'
        [[ $name != conformance ]] || filter='@(random|wide_band)/*'
        start_programs racecheck c_tests/backend.txt "$name" TEST_FILTER="${TEST_FILTER:-$filter}" \
            "${SANITIZER[@]}" --tool racecheck "${without_shared_memory[@]}"
    done
}

start_stage() {
    local stage=$1 names=$2
    case $stage in
    c) start_programs c c_tests/backend.txt "$names" TEST_SCALE="${TEST_SCALE:-6}" ;;
    fortran)
        start_programs fortran fortran_tests/programs.txt "$names" \
            BLASLIFT_MODE=gpu BLASLIFT_MIN_BYTES=0
        ;;
    bats)
        # shellcheck disable=SC2086
        start_bats_suites $names
        ;;
    # The sanitizer waits for every launch, so beside another process each would wait for a turn.
    racecheck) JOBS=1 start_racecheck "$names" ;;
    memcheck)
        JOBS=1 start_programs memcheck c_tests/backend.txt "$names" "${SANITIZER[@]}" --tool memcheck
        ;;
    esac
}

stages=("$@")
(($#)) || stages=(c bats fortran memcheck racecheck)
for stage in "${stages[@]}"; do
    [[ $stage != --prebuilt ]] || usage_error "--prebuilt comes first, and needs a folder"
    [[ ${stage%%=*} =~ ^(c|fortran|bats|memcheck|racecheck)$ ]] || no_arguments "$stage"
done

has_gpu || die "there is no NVIDIA GPU with a working driver: nvidia-smi -L lists none"
if ! $prebuilt; then
    install_packages demo test
    [[ -n ${WHEEL_PYTHON:-} ]] || install_wheels || warn "NumPy and SciPy could not be installed"
    build "$BUILD_DIR" all -DBLASLIFT_TESTS=ON
fi
export TEST_BACKEND=${TEST_BACKEND:-$BUILD_DIR/lib/blaslift/cuda.so}
[[ -e $TEST_BACKEND ]] || die "there is no $TEST_BACKEND: the build found no CUDA Toolkit 12 or later"
PATH=$PATH:/usr/local/cuda/bin

heading "Testing $TEST_BACKEND"
nvidia-smi -L
begin_suites
for stage in "${stages[@]}"; do
    names=
    [[ $stage != *=* ]] || names=${stage#*=}
    start_stage "${stage%%=*}" "${names//,/ }"
done
end_suites
