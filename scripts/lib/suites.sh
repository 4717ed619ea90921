# Sourced after setup.sh: runs test suites side by side, and counts their cases.
# shellcheck shell=bash

: "${JOBS:=$(nproc)}" "${SUITE_TIMEOUT:=600}"
LOG_DIR=${LOG_DIR:-$BUILD_DIR/test-logs}
[[ $JOBS =~ ^[1-9][0-9]*$ ]] || die "JOBS must be a positive whole number, not '$JOBS'"
[[ $SUITE_TIMEOUT =~ ^[1-9][0-9]*$ ]] || die "SUITE_TIMEOUT must be seconds, not '$SUITE_TIMEOUT'"

begin_suites() {
    mkdir -p "$LOG_DIR"
    rm -f "$LOG_DIR"/*.log "$LOG_DIR/counts"
    touch "$LOG_DIR/counts"
}

# record NAME PASSED FAILED SKIPPED [REMARK]
record() {
    echo "$2 $3 $4" >>"$LOG_DIR/counts"
    printf '%-34s %5d passed %3d failed %3d skipped  %s\n' "$1" "$2" "$3" "$4" "${5-}"
}

run_suite() {
    local name=$1 log=$LOG_DIR/$1.log start=$SECONDS status=0 passed failed skipped remark counted
    shift
    timeout --kill-after 5 "$SUITE_TIMEOUT" "$@" >"$log" 2>&1 </dev/null || status=$?
    counted=$(awk -v status=$status -v allowed="${ALLOWED_SKIPS:-}" \
        -f "$SOURCE_DIR/scripts/lib/count.awk" "$log")
    read -r passed failed skipped <<<"$counted"
    remark="$((SECONDS - start)) s"
    ((status != 124)) || remark="timed out after $remark"
    # In one write, so that suites do not interleave.
    printf '%s\n' "$(
        record "$name" "$passed" "$failed" "$skipped" "$remark"
        if ((failed)); then
            awk -f "$SOURCE_DIR/scripts/lib/failures.awk" "$log" "$log" | tail -n 60 | sed 's/^/    /'
            sed '1d; s/^/    /' <<<"$counted"
            echo "    The whole log is $log"
        fi
    )"
}

# start_suite NAME COMMAND...: runs it in the background, once fewer than $JOBS are running.
start_suite() {
    while (($(jobs -pr | wc -l) >= JOBS)); do wait -n || true; done
    run_suite "$@" &
}

# start_bats_suites [NAME...]: those files of scripts/bats, or all.
start_bats_suites() {
    local file name files=()
    for name; do files+=("$SOURCE_DIR/scripts/bats/$name.bats"); done
    (($#)) || files=("$SOURCE_DIR"/scripts/bats/*.bats)
    for file in "${files[@]}"; do
        start_suite "${file##*/}" bats --tap --print-output-on-failure "$file"
    done
}

# Prints the totals as the last line. Fails if a case failed or none passed.
end_suites() {
    wait
    awk '{ passed += $1; failed += $2; skipped += $3 }
         END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
               exit failed || !passed }' "$LOG_DIR/counts"
}
