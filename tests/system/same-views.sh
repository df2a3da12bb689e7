#!/bin/sh
# The same inputs give the same run with gcc and clang, in any locale and time zone.
. tests/system/common

make -s -j"$(nproc)" BUILD=build/by-clang CC=clang CFLAGS=-O2 WERROR=-Werror
localedef -i tr_TR -f UTF-8 "$scratch/tr_TR.UTF-8"

# results COMMAND...: what that gresim makes of the example and of a busy generated trace.
results() {
    for seed in 1 2; do
        "$@" generate --config tests/bench/large --jobs 5000 --load 1.2 --seed $seed >"$scratch/t"
        "$@" run "$scratch/t" --config tests/bench/large --out "$scratch/run.db" --force
        sqlite3 "$scratch/run.db" <tests/views.sql
    done
    example='workloads/examples/gpu-cluster.txt --config configs/examples/gpu'
    # shellcheck disable=SC2086 # three words
    {
        "$@" sweep $example --vary load=1,1.25 --grow 1.5%/week --replicates 2 --json
        "$@" run $example --out "$scratch/run.db" --force
    }
    sqlite3 "$scratch/run.db" <tests/views.sql
    "$@" report "$scratch/run.db" --html "$scratch/report.html"
    cat "$scratch/report.html"
}

results env LC_ALL=C TZ=UTC gresim >"$scratch/expected"
results build/by-clang/gresim | cmp - "$scratch/expected" || fail "clang's build differs"
results env LOCPATH="$scratch" LC_ALL=tr_TR.UTF-8 TZ=Pacific/Chatham taskset -c 0 gresim |
    cmp - "$scratch/expected" || fail "another locale, zone or number of cores differs"
echo "$(wc -l <"$scratch/expected") lines agree"
