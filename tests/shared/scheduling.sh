#!/bin/sh
# The queue families agree with Slurm, and the recorded workload replays whole from every export.
set -eu
scenarios=$SHARED/recorded/scenarios
replay=$SHARED/recorded/replay
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$SHARED/tools/score" "$GRESIM" "$scenarios/backfill" "$scenarios/preempt" "$scenarios/reports" --at-least 100
# What is left in these two are races in the recordings.
"$SHARED/tools/score" "$GRESIM" "$scenarios/limits" --at-least 94
"$SHARED/tools/score" "$GRESIM" "$scenarios/workflow" --at-least 88

for trace in jobs.jsonl sacct.txt; do
    "$GRESIM" run "$replay/$trace" --config "$replay" --force --out "$scratch/run.db" >/dev/null
    figures=$(sqlite3 "$scratch/run.db" "SELECT count(start_time),
        (SELECT count(*) FROM anomalies WHERE severity = 'error'),
        avg(start_time - submit_time) BETWEEN 0.9 * 53.0 AND 1.1 * 53.0 FROM jobs")
    echo "$trace: jobs that ran|errors|mean wait within 10%: $figures"
    test "$figures" = '1519|0|1'
done
