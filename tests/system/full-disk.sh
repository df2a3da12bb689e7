#!/bin/sh
# On a disk that really fills up, at several points, the earlier result stays whole.
if [ "${1-}" != inside ]; then
    unshare --map-root-user --mount true || { echo "skipped: cannot mount a small disk" && exit; }
    exec unshare --map-root-user --mount sh "$0" inside
fi
. tests/system/common
mkdir "$scratch/disk"

for kilobytes in 8 64 256; do
    mount -t tmpfs -o size=${kilobytes}k none "$scratch/disk"
    for command in run 'sweep --vary load=0.5,0.6,0.7 --replicates 4'; do
        echo earlier >"$scratch/disk/out.db"
        status=0
        # shellcheck disable=SC2086 # several words
        gresim $command workloads/examples/gpu-cluster.txt --config configs/examples/gpu \
            --out "$scratch/disk/out.db" --force >/dev/null || status=$?
        [ $status = 2 ] || fail "$command on $kilobytes kB: status $status"
        [ "$(cat "$scratch/disk/out.db")" = earlier ] || fail "$command harmed the earlier file"
        [ -z "$(find "$scratch/disk" -name '*partial*')" ] || fail "$command left a partial file"
    done
    umount "$scratch/disk"
done
