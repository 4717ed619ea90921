#!/usr/bin/env bats
# Under `blaslift run --report`, no process's counts are lost.
# shellcheck disable=SC2154

load common

STEPS=$FIXTURES/steps

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Processes that make 1, 2, 4, 8 and 16 calls, and end in every way.
# shellcheck disable=SC2016
MIXED_JOB=(sh -c '"$0" sscal=1 child=2; "$0" sscal=4 _exit; "$0" sscal=8 kill; "$0" sscal=16' "$STEPS")

@test "one table covers processes that exit, fork, call _exit or die" {
    run -0 --separate-stderr "$CLI" run --report -- "${MIXED_JOB[@]}"
    assert_equal "$(grep -c '^blaslift: report' <<<"$stderr")" 1
    assert_contains "$stderr" $'report for 5 processes\n  Ran for: '
    assert_contains "$stderr" "small: 31 sscal"
}

@test "a fork and a process that dies get files, and the plain name also has the job's totals" {
    run -0 "$CLI" run --report=report.json -- "${MIXED_JOB[@]}"
    assert_report '.routines.sscal.calls == 16 and .job.processes == 5 and .job.routines.sscal.calls == 31'
    assert_equal "$(jq --slurp -c 'map(.routines.sscal.calls) | sort' report.*.json)" '[2,4,8]'
}

@test "a process that executes another program has one file, and a file that was moved stays away" {
    run -0 "$CLI" run --report=%p.json -- "$STEPS" sscal=5 exec=sscal=3
    assert_equal "$(jq -c '[., .job | .routines.sscal.calls]' ./*.json)" '[8,8]'
    # shellcheck disable=SC2016
    run -0 "$CLI" run --report=r.out -- sh -c '"$0" sscal; mv r.out a.out' "$STEPS"
    assert_equal "$(echo ./*.out)" ./a.out
}

@test "the plain name is written even if only a forked child made calls" {
    run -0 "$CLI" run --report=report.json -- "$STEPS" child=3
    assert_report '.routines == {} and .job.routines.sscal.calls == 3'
}

@test "a program that is killed gets its report, and its signal is passed on" {
    run -137 "$CLI" run --report -- "$STEPS" sscal=3 kill
    assert_contains "$output" "small: 3 sscal"
}

@test "a process with no room for its counts reports for itself, and the command says so" {
    run -0 "$CLI" run --report -- prlimit --fsize=1000 "$STEPS" sscal=2
    assert_contains "$output" "small: 2 sscal"
    assert_contains "$output" "the counts of 1 processes are left out"
}

@test "the workers of multiprocessing and joblib are counted" {
    "$WHEEL_PYTHON" -c 'import joblib' 2>/dev/null || skip "joblib is not installed"
    run -0 "$CLI" run --report=report.json -- "$WHEEL_PYTHON" "$BATS_TEST_DIRNAME/fixtures/python/job.py" workers
    assert_report '.job.routines.dgemm.calls == 2221'
}

@test "a call inside another counts once in the total" {
    use_reference_libraries
    require_example heat_plate
    preloaded BLASLIFT_MODE=cpu BLASLIFT_MIN_BYTES=0 "$EXAMPLES/heat_plate" 70 1
    assert_report '.routines.dtbsv.cpu_seconds > 0 and .call_seconds <= .seconds and
        (.call_seconds - ([.routines | .dpbtrf, .dpbtrs, .dgbmv | .cpu_seconds] | add) | fabs) < 1e-6'
}

@test "workers that have ended take little room while the job goes on, and still count" {
    require_file "$BUILD_DIR/lib/blaslift/profiler.so"
    # shellcheck disable=SC2016
    run -0 timeout 60 "$CLI" profile --json=report.json -- sh -c '"$0" child=1 child=2 sscal=4 kill
        until [ "$(du -sk "$BLASLIFT_JOB_PROFILE" | cut -f1)" -lt 64 ]; do :; done' "$STEPS"
    assert_report '.routines.sscal.calls == 7'
}

@test "a worker that is still alive takes little room too" {
    require_file "$BUILD_DIR/lib/blaslift/profiler.so"
    require_wheels
    # shellcheck disable=SC2016
    run -0 --separate-stderr "$CLI" profile -- "$WHEEL_PYTHON" -c 'import os, scipy.linalg
os.system("du -k $BLASLIFT_JOB_PROFILE/* | cut -f1")'
    ((output > 0 && output < 100))
}

@test "a tilde in a flag's path is the home folder" {
    mkdir home
    HOME=$PWD/home run -0 "$CLI" run --report=~/r.json -- "$STEPS" sscal
    HOME=$PWD/home run -0 "$CLI" profile --json=~/p.json -- "$STEPS" sscal
    assert_equal "$(jq --slurp -c 'map(.routines.sscal.calls)' home/{r,p}.json)" '[1,1]'
    HOME='' run -2 "$CLI" profile --json=~/p.json -- "$STEPS" sscal
    assert_contains "$output" 'HOME names no folder'
}

@test "nothing is written through another user's link in a shared folder, but one's own serves" {
    mkdir -m 1777 shared
    echo precious >kept
    ln -s ../kept shared/file
    ln -s .. shared/folder
    ln -s file shared/own_to_planted
    ln -s ../report.json shared/own
    ln kept shared/hard
    mkdir shared/theirs
    ln -s ../../kept shared/theirs/file
    ln -s ../.. shared/theirs/folder
    chown -h 12345 shared/{theirs,{,theirs/}{file,folder}} || skip "only root can give a link away"
    for path in shared/{{,theirs/}{file,folder/kept},own_to_planted,hard}; do
        run -0 "$CLI" run --report="$path" -- "$STEPS" sscal
        assert_contains "$output" 'another user may have planted'
        run -2 "$CLI" profile --json="$path" -- "$STEPS" sscal
        assert_contains "$output" 'another user may have planted'
    done
    assert_equal "$(<kept)" precious
    run -0 "$CLI" run --report=shared/own -- "$STEPS" sscal
    assert_report '.routines.sscal.calls == 1'
}
