#!/usr/bin/env bash
# Usage: scripts/test.sh
#
# Installs what is missing, builds, and runs every test that needs no GPU: the C and Fortran tests,
# the C tests again under sanitizers, and the BATS files. The last line counts the cases.
#
# Environment: BUILD_DIR (build; sanitizer builds go beside it), CMAKE_OPTIONS, CUDAARCHS (this
# machine's GPU, or 90), JOBS (suites at once: the cores), SUITE_TIMEOUT (seconds for each: 600) and
# ALLOWED_SKIPS (a file of reasons; a case that is skipped for any other then fails).
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"
# shellcheck source=scripts/lib/suites.sh
source "$SOURCE_DIR/scripts/lib/suites.sh"
no_arguments "$@"

build_or_stop() {
    build "$@" && return
    record build 0 1 0
    end_suites
}

install_packages demo test
if [[ -z ${WHEEL_PYTHON:-} ]]; then
    install_wheels || warn "the tests that need NumPy and SciPy will be skipped"
fi

begin_suites
build_or_stop "$BUILD_DIR" all -DBLASLIFT_TESTS=ON
# The host's kernels have one source, so the narrowest and the widest vectors stand for all.
build_or_stop "$BUILD_DIR-asan" c_tests_all -DBLASLIFT_CUDA=OFF -DBLASLIFT_X86_KERNELS=avx512 \
    -DBLASLIFT_SANITIZE=address,undefined
build_or_stop "$BUILD_DIR-tsan" c_tests_threads -DBLASLIFT_CUDA=OFF -DBLASLIFT_X86_KERNELS= \
    -DBLASLIFT_SANITIZE=thread

# Sanitizers before GCC 14 crash at start where the kernel randomises addresses by 32 bits.
fixed_addresses=(setarch "$(uname -m)" --addr-no-randomize)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()
ctest=(ctest --verbose --no-tests=error --test-dir)

heading "Testing"
start_suite ctest-asan "${fixed_addresses[@]}" "${ctest[@]}" "$BUILD_DIR-asan/c_tests"
start_suite ctest-tsan "${fixed_addresses[@]}" "${ctest[@]}" "$BUILD_DIR-tsan/c_tests" -L threads
start_suite ctest "${ctest[@]}" "$BUILD_DIR"
# shellcheck disable=SC2119
start_bats_suites
end_suites
