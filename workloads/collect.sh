#!/bin/sh
# Collects what gresim needs from a live Slurm cluster into one folder. It only reads.
set -eu

usage() {
    cat <<END
usage: ${0##*/} FOLDER [FIRST_MONTH [LAST_MONTH]]

Exports the cluster's configuration, accounts, outages, reservations and jobs into a new FOLDER.
Months are written as 2026-01; without them, it takes the last twelve and this one. Then:

  gresim run FOLDER --config FOLDER
END
}

die() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# Months since the year 0, and back.
month_number() {
    case $1 in
    [12][0-9][0-9][0-9]-0[1-9] | [12][0-9][0-9][0-9]-1[0-2]) ;;
    *) die "$1 is not a month such as 2026-01" ;;
    esac
    set -- "${1%-*}" "${1#*-}"
    echo $(($1 * 12 + ${2#0} - 1))
}

month_name() {
    printf '%d-%02d' $(($1 / 12)) $(($1 % 12 + 1))
}

# save FILE COMMAND...: a replay can do without what a site keeps private.
save() {
    file=$1
    shift
    if ! "$@" >"$file" || ! [ -s "$file" ]; then
        rm -f "$file"
        echo "Going on without $file." >&2
    fi
}

without_passwords() {
    sed '/^[[:space:]]*[A-Za-z]*Pass[[:space:]]*=/d'
}

setting() {
    sed -n "s/^$1 *= *//p" scontrol-show-config.txt
}

# A file that includes others is left to the dumps, which hold the same.
collect_cluster() {
    scontrol show config | without_passwords >scontrol-show-config.txt
    [ -s scontrol-show-config.txt ] || die "scontrol cannot reach the controller"
    scontrol --all --future show nodes >scontrol-show-nodes.txt
    scontrol --all show partitions >scontrol-show-partitions.txt
    save scontrol-show-topology.txt scontrol show topology
    save scontrol-show-res.txt scontrol show reservations
    save scontrol-show-licenses.txt scontrol show licenses
    save sdiag.txt sdiag
    conf=$(setting SLURM_CONF)
    for name in slurm.conf gres.conf topology.conf topology.yaml; do
        if [ -r "${conf%/*}/$name" ] && ! grep -qi '^[[:space:]]*include' "${conf%/*}/$name"; then
            without_passwords <"${conf%/*}/$name" >"$name"
        fi
    done
}

# Only administrators may dump; others can list the associations.
collect_accounts() {
    sacctmgr dump "$cluster" file=accounts.cfg >/dev/null 2>&1 || {
        rm -f accounts.cfg
        save associations.txt sacctmgr -P show assoc cluster="$cluster" \
            format=Cluster,Account,User,Partition,ParentName,Share,Priority,QOS,DefaultQOS,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxJobs,MaxSubmit,MaxWall
    }
    save qos.txt sacctmgr -P show qos
    save sshare-at-end.txt sshare --all --long -P
    set -- cluster="$cluster" start="$(month_name "$first")-01"
    save events.txt sacctmgr -P show event event=node "$@" format=NodeName,TimeStart,TimeEnd,State,Reason
    save reservations.txt sacctmgr -P show reservation "$@" format=Name,TimeStart,TimeEnd,NodeName,Flags
}

# One query a month keeps the load on the database small. A job that spans two appears in both,
# and gresim reads it once.
collect_jobs() {
    columns=JobID,JobName,User,Account,Partition,QOS,Reservation,State,Submit,Eligible,Start,End
    columns=$columns,Elapsed,Timelimit,ReqNodes,ReqCPUS,ReqMem,ReqTRES,NNodes,NCPUS,AllocTRES,NodeList
    for newer in Licenses Exclusive OverSubscribe SegmentSize Constraints Priority SubmitLine; do
        if sacct --helpformat | grep -qw "$newer"; then columns=$columns,$newer; fi
    done
    month=$first
    while [ "$month" -le "$last" ]; do
        name=$(month_name "$month")
        month=$((month + 1))
        echo "Jobs of $name" >&2
        sacct --allusers --allocations --duplicates --noconvert --parsable2 --format="$columns" \
            --starttime="$name-01" --endtime="$(month_name "$month")-01" >"jobs-$name.txt"
        gzip "jobs-$name.txt"
    done
}

case ${1:-} in
-h | --help) usage && exit ;;
'' | -*) usage >&2 && exit 2 ;;
esac
export TZ=UTC LC_ALL=C SLURM_TIME_FORMAT=standard SLURM_BITSTR_LEN=0
now=$(month_number "$(date +%Y-%m)")
first=$(month_number "${2:-$(month_name $((now - 12)))}")
last=$(month_number "${3:-$(month_name "$now")}")
[ "$last" -le "$now" ] || last=$now
[ "$first" -le "$last" ] || die "the first month is after the last"
command -v sacct >/dev/null || die "Slurm's commands are not on PATH; run this on a login node"

umask 077 # the folder tells who ran what
mkdir -- "$1" || die "name a folder that does not exist yet"
cd -- "$1"
collect_cluster
cluster=$(setting ClusterName)
case $(setting PrivateData) in
*jobs*) echo "PrivateData hides other users' jobs from all but operators and administrators." >&2 ;;
esac
collect_accounts
collect_jobs
echo "Done. Next: gresim inspect $1 --config $1" >&2
