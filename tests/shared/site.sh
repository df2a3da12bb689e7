#!/bin/sh
# The small histories give their right figures, and the lived-in site replays close to what happened,
# with and without its job scripts.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$SHARED/tools/cases" "$GRESIM" "$SHARED/cases"

cp -R "$SHARED/recorded/site" "$scratch/no-scripts"
chmod -R u+w "$scratch"
rm "$scratch/no-scripts/site/job-scripts.txt"
for recording in "$SHARED/recorded/site" "$scratch/no-scripts"; do
    "$SHARED/tools/score-site" "$GRESIM" "$recording" | python3 -c '
import json, sys
score = json.load(sys.stdin)["gresim"]
print(score)
assert score["lost"] == 0 and score["held_the_same"] >= 0.97
assert abs(score["wait_error"]) <= 0.1 and score["job_by_job"] <= 0.6
assert abs(score["wait_error_cpu"]) <= 0.25 and abs(score["wait_error_gpu"]) <= 0.25'
done
