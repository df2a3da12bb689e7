#!/bin/sh
# Other sites' traces give the counts that are published with them, their job scripts are understood,
# and three exports of one recorded run agree.
set -u
traces=$SHARED/public/traces
tab=$(printf '\t')
status=0

complain() {
    echo "traces: $*" >&2
    status=1
}

# The top-level numbers with these keys, from the JSON on standard input; - for null.
pick() {
    json=$(cat)
    for key; do
        printf '%s\n' "$json" | sed -n "s/^$tab\"$key\":[[:space:]]*\([^,]*\).*/\1/p" | sed 's/null/-/'
    done | paste -s -d ' ' -
}

while IFS=$tab read -r file jobs ran cpu gpu replayable columns _; do
    [ "$file" = file ] && continue
    set -- "$traces/$file"
    [ "$columns" = - ] || set -- "$@" --columns "$columns"
    found=$("$GRESIM" inspect --json "$@" | pick jobs ran cpu_seconds gpu_seconds)
    [ "$found" = "$jobs $ran $cpu $gpu" ] || complain "$file: $found, not $jobs $ran $cpu $gpu"
    missing=$("$GRESIM" inspect --json "$@" | sed -n 's/.*"missing":.*needs the columns* \([^.]*\)\..*/\1/p')
    [ "${missing:+no: }${missing:-yes}" = "$replayable" ] || complain "$file: lacks '$missing', not '$replayable'"
done <"$traces/EXPECTED.tsv"

# sbatch 26.05 refuses two of the scripts before it asks the controller.
for script in "$SHARED"/public/sbatch/*; do
    case ${script##*/} in
    cirrus-2.*) reason='invalid directive found in batch script: code]' ;;
    mila-1.*) reason='--gpus-per-node and --gres=gpu are mutually exclusive' ;;
    *) reason='Can be replayed' ;;
    esac
    "$GRESIM" inspect "$script" 2>&1 | grep -qF -e "$reason" || complain "$script: expected '$reason'"
done

for export in sacct.txt sacct-all.txt.gz sacct.json.gz; do
    found=$("$GRESIM" inspect --json "$SHARED/recorded/replay/$export" | pick jobs ran cpu_seconds gpu_seconds last_submit)
    [ "$found" = "${first:=1519 ${found#* }}" ] || complain "$export: $found, not $first"
done
exit $status
