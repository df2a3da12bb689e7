#!/bin/sh
# A sweep run as a job array by a real Slurm, on a private loopback, equals the sweep run here.
# A task that is cancelled is named, and can be run again.
. tests/system/common
[ "$(id -u)" = 0 ] || { echo "skipped: starting Slurm needs root" && exit; }
packaging/packages install slurm

trace="$scratch/a \`touch injected\` \$(touch injected) 'trace'.txt"
cp workloads/examples/gpu-cluster.txt "$trace"
cp -R configs/examples/gpu "$scratch/site"
test_array=$PWD/tests/shared/sweep_array.py
cd "$scratch"
set -- "$trace" --config site --vary load=0.8,1 --replicates 3
gresim sweep "$@" --out local.db >local.txt
gresim sweep "$@" --out array.db --array-script array.sh

PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$SHARED/tools python3 "$test_array"
sh array.sh merge >array.txt

cmp local.txt array.txt
[ "$(sqlite3 local.db .dump)" = "$(sqlite3 array.db .dump)" ] || fail "the databases differ"
[ ! -e injected ] || fail "a file name was run as a command"
echo "the array's results are the same"
