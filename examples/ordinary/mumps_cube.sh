#!/usr/bin/env bash
# Poisson's equation in a cube, by the example program of MUMPS (Debian: mumps-test).
set -euo pipefail
awk -v scale="${1:-1}" 'BEGIN {
    side = int(56 * scale); n = side ^ 3
    print n; print 7 * n - 6 * side ^ 2
    for (i = 0; i < n; i++) {
        print i + 1, i + 1, 6
        for (step = 1; step < n; step *= side)
            if (int(i / step) % side > 0)
                print i + 1, i + 1 - step, -1 ORS i + 1 - step, i + 1, -1
    }
    for (i = 0; i < n; i++) print 1
}' | "${MUMPS_EXAMPLE:-/usr/lib/mumps/dsimpletest}" |
    awk 'sub(/.*Solution is/, "") { for (i = 1; i <= NF; i++) sum += $i * sin(i); print "result sum", sum }' OFMT=%.15e
