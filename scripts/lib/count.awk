# Prints "PASSED FAILED SKIPPED" for the log of a TAP or cmocka program or `ctest --verbose`, given
# the exit status in `status`. A program that reports no cases of its own counts as one.

function count_case(outcome) {
    total[outcome]++
    reported[program]++
    if (outcome == "failed")
        reported_failure[program] = 1
}

# A crash or a sanitizer can fail a program whose cases all passed.
function count_program(outcome) {
    if (outcome == "failed" ? !reported_failure[program] : !reported[program])
        total[outcome]++
}

# ctest starts each line with its program's number.
{ program = $1 ~ /^[0-9]+:$/ ? $1 + 0 : 0; sub(/^[0-9]+: /, "") }

/^ok [0-9]+ / { count_case(/ # skip/ ? "skipped" : "passed") }
/^not ok [0-9]+ / { count_case("failed") }

# cmocka lists failed and skipped cases again in its summary, so only one verdict follows each RUN.
/\[ RUN +\]/ { running[program] = 1 }
running[program] && /\[ +(OK|FAILED|SKIPPED) +\]/ {
    running[program] = 0
    count_case(/\[ +OK +\]/ ? "passed" : /\[ +SKIPPED +\]/ ? "skipped" : "failed")
}

/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: / {
    program = substr($3, 2) + 0
    count_program(/ Passed / ? "passed" : /\*\*\*Skipped/ ? "skipped" : "failed")
}

END {
    if (status != 0 && status != 77 && !total["failed"])
        total["failed"] = 1
    if (!(total["passed"] + total["failed"] + total["skipped"]))
        total[status == 77 ? "skipped" : "passed"] = 1
    print total["passed"] + 0, total["failed"] + 0, total["skipped"] + 0
}
