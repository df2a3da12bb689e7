#!/bin/sh
# The collector, run on a real Slurm with accounting, on a private loopback, as root and as others.
. tests/system/common
[ "$(id -u)" = 0 ] || { echo "skipped: starting Slurm needs root" && exit; }
packaging/packages install slurm sacct

cp workloads/collect.sh "$scratch"
test_collector=$PWD/tests/shared/collector.py
cd "$scratch"
PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$SHARED/tools python3 "$test_collector" "${SLURM_PREFIX:-/usr}"
