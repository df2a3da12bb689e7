#!/bin/sh
# The checker against real Slurm's output: audits, the reported faults, and healthy replays.
set -u
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failed=0

complain() {
    echo "checker: $*" >&2
    failed=1
}

# audit FOLDER STATUS [KIND]
audit() {
    folder=$SHARED/recorded/audit/$1
    "$GRESIM" audit "$folder/jobs.txt" --config "$folder" --json >"$scratch/audit.json"
    [ $? = "$2" ] || complain "audit of $1 does not exit with $2"
    grep -q "${3:-anomalies}" "$scratch/audit.json" || complain "audit of $1 misses $3"
}
audit healthy-gpu 0
audit healthy-shared-gpu 0
audit swapped-rows 1 node-order-mismatch
audit memory-over-node 1 memory-overcommit
audit cross-socket-gpus 0 gpus-span-sockets

while read -r scenario kind job; do
    "$GRESIM" test --print "$SHARED/recorded/scenarios/$scenario.scenario" |
        grep -q "^anomaly $kind job $job:" || complain "$scenario: no $kind for job $job"
done <<END
reports/mem-per-gpu-sums-over-types memory-overcommit 4
reports/gpu-count-only-some-nodes-have idle-pending 1
reports/ntasks-per-socket-caps-gpu-job false-rejection 3
reports/enforce-binding-needs-both-sockets excess-allocation 2
reports/cpus-per-gpu-on-every-node excess-allocation 5
reports/preemption-despite-idle-feature-match missed-preemption 4
reports/cpu-heavy-job-strands-gpus stranded-gpu 2_13
cpu/cpu-068 short-allocation 20
gpu/gpu-038 binding-violation 5
END

# replay TRACE CONFIG
replay() {
    "$GRESIM" run "$1" --config "$2" --out "$scratch/run.db" --force >/dev/null &&
        [ "$(sqlite3 "$scratch/run.db" "SELECT count(*) FROM anomalies WHERE severity = 'error'")" = 0 ] ||
        complain "the replay of $1 fails, or raises an error"
}
replay "$SHARED/recorded/replay/sacct.txt" "$SHARED/recorded/replay"
replay "$SHARED/recorded/replay/jobs.jsonl" "$SHARED/recorded/replay"
"$SHARED/tools/make-trace" --jobs 20000 >"$scratch/large.txt"
replay "$scratch/large.txt" "$SHARED/bench/large"

exit $failed
