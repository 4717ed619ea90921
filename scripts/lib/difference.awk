# Compares two files of lines "result NAME VALUE". Prints the largest relative difference, and fails
# if it is over `tolerance`, if the names differ, or if a value is no finite number.

$1 != "result" { next }
$3 !~ /^-?[0-9]/ { problem = $2 " is " $3; next }
FILENAME == ARGV[1] { expected[$2] = $3; missing++; next }
!($2 in expected) { problem = "no " $2 " to compare with"; next }
{
    compared++
    missing--
    difference = expected[$2] == 0 ? $3 : ($3 - expected[$2]) / expected[$2]
    if (difference < 0)
        difference = -difference
    if (difference > largest)
        largest = difference
}

END {
    if (!problem && (missing || !compared))
        problem = "results are missing"
    print problem ? problem : sprintf("%.1e", largest)
    exit problem != "" || largest > tolerance + 0
}
