"""Runs ./collect.sh on a throw-away Slurm installed under argv[1]. See collector.sh."""

import calendar
import gzip
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from cluster import Cluster, isolate, wait_for

FILES = {name: text.splitlines() for name, text in {
    "slurm.conf": """\
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
AccountingStorageEnforce=associations,limits,qos
AccountingStoreFlags=job_script
JobAcctGatherType=jobacct_gather/linux
ScronParameters=enable
DefMemPerCPU=100
JobCompPass=SECRET # the old one was SECRET too
NodeName=n[1-2] CPUs=16 RealMemory=8000 Features=intel,fast
PartitionName=main Nodes=ALL Default=YES
PartitionName=club Nodes=ALL AllowGroups=users""",
    "job_submit.lua": 'local db_password = "SECRET"',
    "accounts.cfg": """\
Cluster - 'oracle':Fairshare=1
Parent - 'root'
Account - 'bio':Fairshare=1
Parent - 'bio'
Account - 'lab':Fairshare=1
User - 'u1':DefaultAccount='bio':MaxJobsAccrue=7
User - 'u3':DefaultAccount='bio'
User - 'u4':DefaultAccount='bio'
User - 'u5':DefaultAccount='bio'
Parent - 'lab'
User - 'u2':DefaultAccount='lab'""",
}.items()}
ORDINARY, COORDINATOR, OPERATOR, LEAVER = "u1", "u3", "u4", "u5"
RULE = "-" * 80
DAY = 86400
JOBS_RUN = 9
HAS_SCRONTAB = Path(sys.argv[1], "bin/scrontab").exists()  # Debian leaves it out

isolate()
work = Path.cwd()
work.chmod(0o777)
(work / "collect.sh").chmod(0o644)
(work / "cluster").mkdir()
slurm = Cluster(Path(sys.argv[1]), work / "cluster", FILES)
today = time.gmtime()
year, month = divmod(today.tm_year * 12 + today.tm_mon - 2, 12)
LAST_MONTH, LAST_MONTH_START = f"{year}-{month + 1:02}", calendar.timegm((year, month + 1, 1, 0, 0, 0))


def command(*words, user="root"):
    result = slurm.run(*words, user=user)
    assert result.returncode == 0, (words, result.stdout)
    return result.stdout.strip()


def sql(statement):
    return command("mariadb", "--no-defaults", "-S", f"{slurm.home}/db.socket", "slurm_acct_db", "-e", statement)


def submit(user, *words, script=None, arguments=()):
    if script:
        (work / "job.sh").write_text(f"#!/bin/sh\n{script}")
        (work / "job.sh").chmod(0o644)
        words += (str(work / "job.sh"), *arguments)
    return command("sbatch", "--parsable", "-o", "/dev/null", *words, user=user).splitlines()[-1]


def restart_slurmdbd(*settings):
    os.kill(int((slurm.home / "slurmdbd.pid").read_text()), signal.SIGKILL)
    wait_for(lambda: not command("ss", "-Hltn", "sport = 6819"), "slurmdbd to end")
    (slurm.home / "slurmdbd.conf").write_text(SLURMDBD_CONF + "".join(f"{line}\n" for line in settings))
    command("slurmdbd")
    wait_for(lambda: slurm.run("sacctmgr", "show", "qos").returncode == 0, "slurmdbd")


def collect(name, user="root"):
    """The folder's files by name; no secret is in any."""
    command("sh", f"{work}/collect.sh", f"{work}/{name}", LAST_MONTH, user=user)
    files = {file.name.removesuffix(".gz"): (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()).decode()
             for file in (work / name).iterdir()}
    assert not [name for name, text in files.items() if "SECRET" in text or name.startswith(".")], files
    return files


def check_refused(user):
    result = slurm.run("sh", f"{work}/collect.sh", f"{work}/refused", LAST_MONTH, user=user)
    assert result.returncode == 2 and "AdminLevel is Operator" in result.stdout, (user, result.stdout)
    assert not (work / "refused").exists()


def table(text):
    header, *lines = text.splitlines()
    return [dict(zip(header.split("|"), line.split("|"))) for line in lines]


def rows(files):
    return {name: sorted(text.splitlines()) for name, text in files.items() if name.startswith(("jobs-", "usage-"))}


def scripts(files):
    parts = (part.split(f"\n{RULE}\n") for part in files["job-scripts.txt"].split("Batch Script for ")[1:])
    return sorted((heading.split("_")[0], text) for heading, text in parts)


def replay(name):
    summary = json.loads(subprocess.check_output(["gresim", "run", name, "--config", name, "--json"]))["summary"]
    assert summary["started"] == JOBS_RUN and round(summary["cpu_hours"]) == 11 * 24, summary


# A short history. Job 1's script holds what looks like job 2's.
SLURMDBD_CONF = (slurm.home / "slurmdbd.conf").read_text()
submit("u1", "-t5", "--export=ALL", arguments=("SECRET", "-p", "SECRET"), script=f"""\
#SBATCH -n2 --export=ALL,TOKEN=SECRET # SECRET
# SECRET
#SBATCH --comment "a SECRET" --mem=300M --mail-user=SECRET@example.org
cat <<END
Batch Script for 2
{RULE}
#SBATCH -J SECRET
END
#SBATCH -J SECRET
""")
submit("u2", "--array=1-3", script="#SBATCH -c2\nsrun true SECRET")
wrapped = submit("u2", "-J", "a b|c\nd", "--wrap=echo SECRET | cat\ntrue -pSECRET", "--mem=200M", "-p", "main,club")
components = submit("u1", script="#SBATCH -n1\n#SBATCH hetjob\n#SBATCH -n2\ntrue\n")
long, on_boundary = submit("u1", "--wrap=true"), submit("u2", "--wrap=true")
submit("u1", "--begin=now+2days", "--array=1-4", script="#SBATCH -c3\ntrue\n")
cancelled = submit(LEAVER, "--begin=now+2days", "--wrap=true")
if HAS_SCRONTAB:
    (work / "crontab").write_text("#SCRON -t 3 --comment=SECRET\n@yearly echo SECRET\n")
    (work / "crontab").chmod(0o644)
    command("scrontab", str(work / "crontab"), user="u2")
    cron = command("squeue", "-h", "-o%i", "-necho")
    sql(f"UPDATE oracle_job_table SET time_eligible=time_submit WHERE id_job={cron}")
command("scancel", cancelled)
command("scontrol", "create", "reservation", "ReservationName=old", "StartTime=now", "Duration=60", "Users=root",
        "Nodes=n2", "CoreCnt=1", "Flags=IGNORE_JOBS")
wait_for(lambda: command("sacct", "-anX", "-oState").count("COMPLETED") == JOBS_RUN, "the jobs to end")
command("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=fan")
wait_for(lambda: "fan" in command("sacctmgr", "show", "event"), "the outage to be stored")
for change in (f"delete user {LEAVER}", f"add coordinator account=bio names={COORDINATOR}",
               f"modify user {OPERATOR} set AdminLevel=Operator", "modify qos normal set MaxJobsAccruePerUser=9"):
    command("sacctmgr", "-i", *change.split())

# Part of it is moved to the past: across the months, across days, and onto the end of a day.
for job, submitted, eligible, ended in ((long, 2.5, 2.5, 9.5), (on_boundary, 4, 4, 8), (cancelled, 1, 20, 2)):
    submitted, eligible, ended = (LAST_MONTH_START + int(days * DAY) for days in (submitted, eligible, ended))
    sql(f"UPDATE oracle_job_table SET time_submit={submitted}, time_eligible={eligible}, time_end={ended},"
        f" time_start=IF(time_start && state=3, {eligible}, 0), state=IF(state=3, 3, 4) WHERE id_job={job};"
        f"UPDATE oracle_step_table JOIN oracle_job_table AS job USING (job_db_inx) SET oracle_step_table.time_start={eligible},"
        f" oracle_step_table.time_end={ended} WHERE id_job={job}")
sql(f"UPDATE oracle_resv_table SET time_start={LAST_MONTH_START - DAY}, time_end={LAST_MONTH_START + DAY};"
    f"UPDATE oracle_event_table SET time_start={LAST_MONTH_START - DAY}, time_end={LAST_MONTH_START + DAY} WHERE reason='fan'")

print("as root")
whole = collect("whole")
jobs = {row["JobID"]: row for name, text in whole.items() if name.startswith("jobs-") for row in table(text)}
assert jobs["1"]["SubmitLine"] == "sbatch --parsable -t5 --export=hidden hidden", jobs["1"]
assert jobs[wrapped]["SubmitLine"] == "sbatch --parsable --wrap=hidden --mem=200M -p main,club", jobs[wrapped]
assert jobs[wrapped]["JobName"] == "a b_c d" and jobs[wrapped]["UID"] == "2002" and cancelled in jobs
directives = dict(scripts(whole))
assert len(directives) == len(scripts(whole)) == len({job.split("_")[0].split("+")[0] for job in jobs})
assert directives["1"] == "#SBATCH -n2 --export=hidden\n#SBATCH --comment hidden --mem=300M --mail-user=hidden\n"
assert directives["2"] == "#SBATCH -c2\n" and directives[wrapped] == ""
assert directives[f"{components}+0"] == "#SBATCH -n1\n#SBATCH hetjob\n#SBATCH -n2\n"
assert not HAS_SCRONTAB or directives[cron] == "#SCRON -t 3 --comment=hidden\n", directives
steps = [row for name, text in whole.items() if name.startswith("usage-") for row in table(text)]
assert {"1.batch", "2_3.0", f"{long}.batch"} <= {row["JobID"] for row in steps} and any(row["MaxRSS"] for row in steps)
associations = {row["User"]: row for row in table(whole["associations.txt"])}
assert associations["u1"]["MaxJobsAccrue"] == "7" and associations[LEAVER]["ID"] == jobs[cancelled]["AssocID"]
assert table(whole["qos.txt"])[0]["MaxJobsAccruePU"] == "9" and "max_jobs_accrue_pu=9" in whole["transactions.txt"]
assert "fan" in whole["events.txt"] and "n[1-2]" in whole["cluster-events.txt"] and "old|" in whole["reservations.txt"]
assert whole["groups.txt"].startswith("users:x:100:") and "u1,u2" in whole["groups.txt"]
assert "SLURM_VERSION" in whole["scontrol-show-config.txt"]
assert {"accounts.cfg", "tres.txt", "job_submit.lua", "slurm.conf"} <= whole.keys()
replay("whole")

print("as an ordinary user, under MaxQueryTimeRange")
restart_slurmdbd("MaxQueryTimeRange=1-00:00:00")
assert slurm.run("sacct", "-a", "-Snow-2days", user=ORDINARY).returncode
split = collect("split", ORDINARY)
assert rows(split) == rows(whole), (rows(split), rows(whole))
assert dict(scripts(split))["1"] == directives["1"] and "2" not in dict(scripts(split))
replay("split")

print("under PrivateData")
restart_slurmdbd("PrivateData=jobs,users")
check_refused(ORDINARY)
check_refused(COORDINATOR)
operators = collect("operators", OPERATOR)
assert rows(operators) == rows(whole) and scripts(operators) == scripts(whole)
assert operators["associations.txt"] == whole["associations.txt"]
restart_slurmdbd("PrivateData=users,events,reservations")
without_users = collect("without-users", ORDINARY)
assert rows(without_users) == rows(whole)
assert not {"associations.txt", "events.txt", "cluster-events.txt", "reservations.txt"} & without_users.keys(), without_users.keys()

print("without slurmdbd")
os.kill(int((slurm.home / "slurmdbd.pid").read_text()), signal.SIGKILL)
failed = slurm.run("sh", f"{work}/collect.sh", f"{work}/failed")
assert failed.returncode == 2 and "sacct failed" in failed.stdout and not (work / "failed").exists(), failed.stdout
print("the collector saved the whole history, and no secret")
