#!/bin/sh
# Each factor of a job's priority is what sprio and sshare showed on the lived-in cluster.
set -eu
python3 tests/shared/priority.py "$GRESIM" "$SHARED/recorded/site"
