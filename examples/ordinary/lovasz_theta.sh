#!/usr/bin/env bash
# The Lovasz number of a random graph, by CSDP (Debian: coinor-csdp).
set -euo pipefail
graph=$(mktemp)
trap 'rm "$graph"' EXIT
csdp-randgraph "$graph" "$(awk -v scale="${1:-1}" 'BEGIN { print int(270 * scale) }')" 0.1 1 >/dev/null
csdp-theta "$graph" | awk '/Theta Number/ { print "result theta", $NF }'
