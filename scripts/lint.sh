#!/usr/bin/env bash
# Usage: scripts/lint.sh [LINTER...]
#
# Installs what is missing, and runs these linters side by side, or only the ones named:
# clang-format, clang-tidy, modules, shellcheck, ruff, mypy. Any finding fails.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

# on_files PATTERN... -- COMMAND...: runs it on the project's matching files, committed or not.
on_files() {
    local patterns=()
    while [[ $1 != -- ]]; do patterns+=("$1") && shift; done
    git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" |
        xargs -0 --no-run-if-empty "${@:2}"
}

c_sources=('*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh')

lint_clang-format() {
    on_files "${c_sources[@]}" -- clang-format --dry-run --Werror
}

lint_modules() {
    on_files "${c_sources[@]}" -- scripts/modules.py
}

lint_clang-tidy() {
    local database=$BUILD_DIR/lint/compile_commands.json
    configure "$BUILD_DIR" -DBLASLIFT_TESTS=ON || return
    mkdir -p "${database%/*}"
    # A file that several targets compile is checked once. The kernels are reached through host.so.
    # CMake leaves out a standard that is GCC's default, and clang's may be older.
    jq 'map(select((.file | test("\\.(c|cpp|cu)$")) and (.command | test("^\\S*nvcc ") | not)))
        | unique_by(.file)
        | map(if .file | endswith(".c") then . else .command += " -std=gnu++17" end)' \
        "$BUILD_DIR/compile_commands.json" >"$database" || return
    jq --join-output '.[].file + "\u0000"' "$database" |
        xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "${database%/*}" \
            --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
}

lint_shellcheck() {
    on_files '*.sh' '*.bash' '*.bats' .ci/run -- shellcheck --external-sources
}

# Each installs the wheels unless the other has, while the rest are already at work.
have_wheels() (
    mkdir -p "$BUILD_DIR" && exec 9>"$BUILD_DIR/wheels.lock" && flock 9 && install_wheels
)

lint_ruff() {
    have_wheels || return
    on_files '*.py' -- ruff check --no-cache && on_files '*.py' -- ruff format --no-cache --diff
}

lint_mypy() {
    have_wheels || return
    on_files '*.py' -- mypy --cache-dir "$BUILD_DIR/lint/mypy"
}

linters=("$@")
(($#)) || linters=(clang-format clang-tidy modules shellcheck ruff mypy)
for linter in "${linters[@]}"; do
    declare -F "lint_$linter" >/dev/null || no_arguments "$linter"
done

# clang-tidy needs the headers that the tests include.
install_packages demo test lint
PATH=$BUILD_DIR/venv/bin:$PATH
cd "$SOURCE_DIR"

heading "Linting"
processes=()
for linter in "${linters[@]}"; do
    if quietly "lint_$linter"; then
        echo "$linter: clean ($SECONDS s)"
    else
        die "$linter found faults"
    fi &
    processes+=($!)
done
status=0
for process in "${processes[@]}"; do wait "$process" || status=1; done
((status == 0))
