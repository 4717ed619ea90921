#!/usr/bin/env bats
# scripts/functions.py.
# shellcheck disable=SC2154

load common

setup() {
    require_wheels
    export PYTHONDONTWRITEBYTECODE=1
}

functions() {
    "$WHEEL_PYTHON" "$SOURCE_DIR/scripts/functions.py" --build "$BUILD_DIR" --seconds 0 "$@"
}

@test "it prints a gain for each function and order, and their means" {
    run -0 --separate-stderr functions 31 20
    assert_contains "$output" '| Function | Order 20, alone (ms) | Gain | Order 31, alone (ms) | Gain |'
    assert_equal "$(grep -cE '^\|.*× \|.*× \|$' <<<"$output")" 27
    run -2 functions 9
    assert_contains "$output" "at least 10"
}

@test "a gain is the time alone over the time under blaslift, and answers must agree" {
    local table='import sys, functions
print(functions.table({"f": {"9": (3, 1)}}, {"f": {"9": (2, float(sys.argv[1]))}}, ["9"]))'
    export PYTHONPATH=$SOURCE_DIR/scripts
    run -0 "$WHEEL_PYTHON" -c "$table" 1
    assert_contains "$output" '| f | 3,000 | 1.50× |'
    run -1 "$WHEEL_PYTHON" -c "$table" 1.001
    assert_contains "$output" 'f at order 9 gives 1.001, not 1'
}
