#!/bin/sh
# Every recording of a placement agrees with Slurm from start to end.
set -eu
cd "$SHARED/recorded/scenarios"
case $GRESIM in /*) ;; *) GRESIM=$OLDPWD/$GRESIM ;; esac
"$GRESIM" test cpu gpu shared-gpu topology tickets reports
