#!/bin/sh
# Absurd input is refused with its cause, within a CPU second and a gigabyte.
. tests/system/common
cd "$scratch"

# refuses CAUSE ARGUMENT...
refuses() {
    cause=$1
    shift
    status=0
    prlimit --cpu=1 --as=1000000000 gresim "$@" >/dev/null 2>error || status=$?
    if [ $status != 2 ] || ! grep -qiE "$cause" error; then
        fail "gresim $* gave status $status and: $(head -c 500 error)"
    fi
    head -n 1 error | cut -c 1-160
}

config() {
    printf '%s\nPartitionName=p Nodes=ALL Default=YES\n' "$2" >slurm.conf
    refuses "slurm.conf:1.*($1)" inspect --config slurm.conf
}

job() {
    printf '{"id": "1", "submit": %s, "runtime": %s, "sbatch": "%s"}\n' "$2" "$3" "$4" >jobs.jsonl
    refuses "jobs.jsonl:1.*($1)" run jobs.jsonl --config slurm.conf
}

config 'names' 'NodeName=n[1-999999999]'
config 'names' 'NodeName=a[1-9999]b[1-9999]'
config 'CPUs|cores' 'NodeName=n1 CPUs=99999999'
config 'RealMemory' 'NodeName=n1 RealMemory=99999999999999999999999'
config 'Include' 'Include slurm.conf'

printf 'NodeName=n1 CPUs=4\nPartitionName=p Nodes=ALL Default=YES\n' >slurm.conf
job 'submit' 1e18 60 ''
job 'runtime' 1767600000 1e18 ''
job 'array' 1767600000 60 '--array=0-999999999'

{ printf '{"id": "1", "x": ' && head -c 1000000 /dev/zero | tr '\0' '['; } >deep.jsonl
refuses 'deep.jsonl:1' run deep.jsonl --config slurm.conf
{ echo '; MaxProcs: 4' && head -c 1200000000 /dev/zero | tr '\0' 1; } | zstd -1q >long.zst
refuses 'long.zst:2.*line' run long.zst --config slurm.conf
gresim generate --config slurm.conf --jobs 5000 | gzip | head -c 9000 >cut.gz
refuses 'cut.gz' run cut.gz --config slurm.conf
