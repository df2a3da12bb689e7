#!/bin/sh
# fcfs, easy and conservative give every job the start that the published simulator gives it.
set -eu
swf=$SHARED/public/traces/swf
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for reference in "$swf"/*-starts.csv.xz; do
    name=$(basename "$reference" -starts.csv.xz)
    "$GRESIM" run "$swf/${name%.*}.swf.gz" --policy "${name##*.}" --force --out "$scratch/run.db" >/dev/null
    xz -dc "$reference" | tr -d '\r' | grep '^[0-9]' | sort >"$scratch/expected"
    sqlite3 -csv "$scratch/run.db" 'SELECT job_id, start_time FROM jobs WHERE start_time NOT NULL' |
        tr -d '\r' | sort >"$scratch/actual"
    cmp "$scratch/expected" "$scratch/actual"
    echo "$name: all $(wc -l <"$scratch/actual") starts agree"
done
