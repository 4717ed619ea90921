# Prints "PASSED FAILED SKIPPED" for the log of a TAP or cmocka program or `ctest --verbose`, given
# the exit status in `status`. A program that reports no cases of its own counts as one.
# If `allowed` names a list of reasons, a skip for any other fails, and is named after the counts.

BEGIN {
    while (allowed != "" && (getline line <allowed) > 0)
        if (line !~ /^(#|$)/)
            is_allowed[line] = 1
}

function judged(outcome) {
    if (outcome != "skipped" || allowed == "" || reason[program] in is_allowed)
        return outcome
    refused[reason[program] == "" ? "no reason was given" : reason[program]] = 1
    return "failed"
}

function count_case(outcome) {
    outcome = judged(outcome)
    total[outcome]++
    reported[program]++
    if (outcome == "failed")
        reported_failure[program] = 1
}

# A crash or a sanitizer can fail a program whose cases all passed.
function count_program(outcome) {
    if (outcome == "failed" ? !reported_failure[program] : !reported[program])
        total[judged(outcome)]++
}

# ctest starts each line with its program's number.
{ program = $1 ~ /^[0-9]+:$/ ? $1 + 0 : 0; sub(/^[0-9]+: /, "") }

match($0, /^skipped: | # skip ?/) { reason[program] = substr($0, RSTART + RLENGTH) }

/^ok [0-9]+ / { count_case(/ # skip/ ? "skipped" : "passed") }
/^not ok [0-9]+ / { count_case("failed") }

# cmocka lists failed and skipped cases again in its summary, so only one verdict follows each RUN.
/\[ RUN +\]/ { running[program] = 1; reason[program] = "" }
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
    if (status == 77 && !total["skipped"])
        total[judged("skipped")]++
    if (!(total["passed"] + total["failed"] + total["skipped"]))
        total["passed"] = 1
    print total["passed"] + 0, total["failed"] + 0, total["skipped"] + 0
    for (text in refused)
        print "This skip is not in " allowed ": " text
}
