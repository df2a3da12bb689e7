#!/bin/sh
# Other sites' configurations give the counts that are published with them, dumps replay like the
# files that they came from, and lint finds the traps of a known ticket.
set -u
tab=$(printf '\t')
status=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

complain() {
    echo "configs: $*" >&2
    status=1
}

# Nodes, CPUs, GPUs and partitions; or the message if the configuration is refused.
counts() {
    json=$("$GRESIM" inspect --json --config "$1" 2>&1) || { echo "$json"; return; }
    for key in nodes cpus gpus partitions; do
        printf '%s\n' "$json" | sed -n "s/^$tab\"$key\":[[:space:]]*\([0-9][0-9]*\).*/\1/p"
    done | paste -s -d ' ' -
}

expect() {
    found=$(counts "$1")
    case $found in
    "$2" | gresim:*"$2"*) ;;
    *) complain "$1: '$found', not '$2'" ;;
    esac
}

while IFS=$tab read -r site nodes cpus gpus partitions _; do
    case $site in
    site) continue ;;
    hfcluster) expected='cannot find the included file slurm_hf.conf' ;;
    hotep) expected='names Compute, but no NodeName' ;;
    utk-icl) expected='no NodeName line' ;;
    *) expected="$nodes $cpus $gpus $partitions" ;;
    esac
    expect "$SHARED/public/configs/$site" "$expected"
done <"$SHARED/public/configs/EXPECTED.tsv"

for dump in "$SHARED"/public/dumps/nodes-*; do
    "$GRESIM" inspect --json --config "$dump" | grep -q "^$tab\"nodes\":$tab$(grep -c '^NodeName=' "$dump")," ||
        complain "$dump: not every node was read"
done

replay=$SHARED/recorded/replay
for config in . dumps; do
    "$GRESIM" run "$replay/jobs.jsonl" --config "$replay/$config" --out "$scratch/run.db" --force >/dev/null
    sqlite3 "$scratch/run.db" 'SELECT * FROM placements ORDER BY job_id, node' >"$scratch/rows$config"
done
{ [ -s "$scratch/rows." ] && cmp -s "$scratch/rows." "$scratch/rowsdumps"; } ||
    complain "the dumps replay otherwise than the files"

found=$("$GRESIM" lint --config "$SHARED/recorded/audit/swapped-rows")
for rule in mixed-padding cores-off-socket; do
    case $found in
    *"[$rule]"*) ;;
    *) complain "lint misses $rule" ;;
    esac
done
exit $status
