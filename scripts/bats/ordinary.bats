#!/usr/bin/env bats
# scripts/ordinary.py, and the programs that it times.
# shellcheck disable=SC2154

load common

setup() {
    "$WHEEL_PYTHON" -c 'import statsmodels' 2>/dev/null || skip "statsmodels is not installed"
    cd "$BATS_TEST_TMPDIR" || return
    export PYTHONDONTWRITEBYTECODE=1
}

ordinary() {
    "$WHEEL_PYTHON" "$SOURCE_DIR/scripts/ordinary.py" --build "$BUILD_DIR" --scale 0.05 --repeats 2 "$@"
}

@test "it prints a row for each program, their mean and a chart" {
    require_command csdp-theta
    run -0 --separate-stderr ordinary --svg gains.svg anderson_model lovasz_theta
    assert_equal "$(grep -cE '^\| (.anderson_model.|.lovasz_theta.|Geometric mean) .*× \|$' <<<"$output")" 3
    grep -q '>lovasz_theta<' gains.svg
}

@test "a gain is noise if its runs overlap, or if other programs' runs scatter as much" {
    local cells='import sys
from ordinary import ALONE, DEFAULT, Program, table
times = [list(map(float, program.split())) for program in sys.argv[1:]]
programs = [Program("p", [], 1, {ALONE: each[:2], DEFAULT: each[2:]}) for each in times]
print(*(row.split(" | ")[2] for row in table(programs, [DEFAULT]).splitlines()[2:-1]), sep=";")'
    export PYTHONPATH=$SOURCE_DIR/scripts
    run -0 "$WHEEL_PYTHON" -c "$cells" '11 11 10 10' '9 9 10 10'
    assert_equal "$output" '1.10×;0.900×'
    run -0 "$WHEEL_PYTHON" -c "$cells" '11 11 10 10' '20 20 10 10' '10 20 9 11'
    assert_equal "$output" '1.10× (noise);2.00×;1.50× (noise)'
}

@test "answers that differ fail the run" {
    mkdir fake
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "Theta Number ${#LD_PRELOAD}"' >fake/csdp-theta
    printf '#!/bin/sh' >fake/csdp-randgraph
    chmod +x fake/*
    PATH=$PWD/fake:$PATH run -1 ordinary lovasz_theta
    assert_contains "$output" "its answers are"
    run -2 ordinary absent
    assert_contains "$output" "there is no program absent"
}

@test "the caller's settings reach no run, and a GPU that cannot be used is refused" {
    mkdir -p fake/bin
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "Theta Number 1${BLASLIFT_MODE:+ and $$}"' >fake/csdp-theta
    printf '#!/bin/sh' >fake/csdp-randgraph
    printf '#!/bin/sh\necho "GPU 0   A card, 8 GiB"; echo "10 calls ran on the CPU"' >fake/bin/blaslift
    chmod +x fake/csdp* fake/bin/blaslift
    BLASLIFT_MODE=cpu PATH=$PWD/fake:$PATH run -0 ordinary lovasz_theta
    run -1 ordinary --build fake lovasz_theta
    assert_contains "$output" "self-check failed"
}

@test "an answer depends on every element of an array" {
    PYTHONPATH=$SOURCE_DIR/examples/ordinary run -0 "$WHEEL_PYTHON" -c 'import numpy, support
for unit in numpy.eye(12): support.result("sum", 1 + unit.reshape(3, 4))'
    assert_equal "$(sort -u <<<"$output" | wc -l)" 12
}

@test "each Python program gives the same answers with every call offloaded" {
    local all='import runpy, sys
sys.path.insert(0, sys.argv[1]); programs = sys.argv[2:]; sys.argv[1:] = ["0.01"]
for program in programs: runpy.run_path(program)'
    local folder=$SOURCE_DIR/examples/ordinary
    OMP_NUM_THREADS=1 "$WHEEL_PYTHON" -c "$all" "$folder" "$folder"/*.py | awk '{ $2 = NR $2 } 1' >alone
    offloaded OMP_NUM_THREADS=1 "$WHEEL_PYTHON" -c "$all" "$folder" "$folder"/*.py | awk '{ $2 = NR $2 } 1' >lifted
    awk -v tolerance=1e-5 -f "$SOURCE_DIR/scripts/lib/difference.awk" alone lifted
    assert_offloaded dgesdd dgelsd dsyevd dpotrf dgetrf
}
