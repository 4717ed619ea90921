# Prints a log without its passed cases, and without the programs that passed under ctest.
# It takes the log twice: the first reading finds ctest's verdicts.

FNR == NR {
    if (/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: .*\*\*\*/ && !/\*\*\*Skipped/)
        failed[substr($3, 2)] = under_ctest = 1
    next
}

/^([0-9]+: )?ok / || /\[ +(RUN|OK|SKIPPED) +\]/ { next }
!under_ctest || $1 in failed || /\*\*\*/
