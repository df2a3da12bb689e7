#!/bin/sh
# Every recording of a placement agrees with Slurm from start to end.
set -eu
for family in cpu gpu shared-gpu topology hostlist tickets reports; do
    set -- "$@" "$SHARED/recorded/scenarios/$family"
done
"$GRESIM" test "$@"
