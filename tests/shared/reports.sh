#!/bin/sh
# `validate` finds the waits that are published with the recordings, and a week of a real site makes a
# page that is small enough to mail.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect COLUMN VALUE ARGUMENT...: the column of the table "validation", rounded to whole seconds.
expect() {
    column=$1 value=$2
    shift 2
    found=$("$GRESIM" validate "$@" --csv |
        awk -F, -v column="$column" '$1 == "validation" && $3 == column { printf "%.0f", $4 }')
    [ "$found" = "$value" ] || { echo "reports: $column is $found, not $value" >&2; exit 1; }
}

replay=$SHARED/recorded/replay
"$GRESIM" run "$replay/sacct.txt" --config "$replay" --out "$scratch/replay.db" >/dev/null
expect recorded_mean_wait_s 53 "$scratch/replay.db" --from-submit
expect recorded_p95_wait_s 237 "$scratch/replay.db" --from-submit

micro=$SHARED/public/traces/ub-micro
"$GRESIM" run "$micro/jobs.events" --config "$micro" --out "$scratch/micro.db" >/dev/null
expect recorded_mean_wait_s 12301 "$scratch/micro.db" --against "$micro/real-run.sacct" --from-submit

week=$SHARED/public/traces/ub-hpc
"$GRESIM" run "$week/jobs.events.xz" --config "$week" --out "$scratch/week.db" >/dev/null
"$GRESIM" report "$scratch/week.db" --html "$scratch/week.html" >/dev/null
[ "$(wc -c <"$scratch/week.html")" -lt 3000000 ]
[ "$(grep -c '<svg' "$scratch/week.html")" -ge 10 ]
