"""Runs ./array.sh on a throw-away Slurm, first without two of its tasks. See sweep-array.sh."""

import re
import tempfile
from pathlib import Path

from cluster import Cluster, isolate, wait_for

CONFIG = [
    "SelectType=select/cons_tres",
    "SelectTypeParameters=CR_Core",
    "SchedulerParameters=batch_sched_delay=0,sched_interval=1",
    "NodeName=n[1-2] CPUs=1",
    "PartitionName=main Nodes=ALL Default=YES",
]

isolate()
script = str(Path("array.sh").resolve())
slurm = Cluster(Path("/usr"), Path(tempfile.mkdtemp(dir=Path.cwd())), {"slurm.conf": CONFIG})
Path.cwd().chmod(0o755)


def command(*words):
    result = slurm.run(*words)
    assert result.returncode == 0, result.stdout
    return result.stdout.strip()


def submit(*options):
    return command("sbatch", "--parsable", f"--chdir={Path.cwd()}", *options, script)


def drain():
    wait_for(lambda: not command("squeue", "--noheader"), "the array to end", 300)


job = submit("--hold")
command("scancel", f"{job}_1", f"{job}_4")
command("scontrol", "release", job)
drain()

merge = slurm.run("sh", script, "merge")
print(merge.stdout)
again = re.search(r"--array=\S+", merge.stdout)
assert merge.returncode == 2 and again[0] == "--array=1,4" and not Path("array.db").exists()
submit(again[0])
drain()
