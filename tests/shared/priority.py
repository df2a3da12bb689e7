"""Compares each priority factor with a recording's snapshots. See priority.sh.

A run stores a job's priority when it starts. So each factor gets runs in which only it has a
weight, on nodes that let jobs start when the check wants them to.
"""

import collections
import csv
import gzip
import json
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime, timezone
from pathlib import Path

GRESIM, RECORDING = sys.argv[1], Path(sys.argv[2])
CONF = (RECORDING / "site/slurm.conf").read_text()
PROMPT = "SchedulerParameters=batch_sched_delay=0,bf_interval=1,default_queue_depth=9999\n"
NEVER = 2**31
BACKFILL_S, PERIOD_S, DAY_S = 15, 60, 86400


def seconds(text):
    if not text[:1].isdigit():
        return NEVER
    return int(datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp())


def stamp(time):
    return datetime.fromtimestamp(time, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")


def lines(pattern):
    return "".join(re.findall(rf"^(?:{pattern}).*\n", CONF, re.M))


def setting(key):
    return int(re.search(rf"^{key}=(\d+)", CONF, re.M)[1])


def job(name, submit, user, options, runtime=1):
    return {"id": str(name), "submit": submit, "user": user, "sbatch": options, "runtime": runtime}


def priorities(factor, conf, jobs, changes=""):
    """By job id. The weight is the site's, and --nice lifts a factor of 0 clear of the floor."""
    conf = lines(f"PriorityWeight{factor}=|Priority(?!Weight)|Select|AccountingStorage[ET]|Gres|DefMem") + conf
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder)
        (site / "slurm.conf").write_text(PROMPT + conf)
        (site / "changes.conf").write_text(changes)
        (site / "accounts.cfg").write_text(SNAPSHOTS[0].accounts)
        (site / "trace").write_text("".join(json.dumps(j | {"sbatch": j["sbatch"] + " --nice=-1"}) + "\n" for j in jobs))
        command = [GRESIM, "run", site / "trace", "--config", site, "--out", site / "run.db"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        rows = sqlite3.connect(site / "run.db").execute("SELECT job_id, priority - 1 FROM job")
        return dict(rows)


class Snapshot:
    def __init__(self, folder):
        self.time = seconds(re.sub(r"-(\d\d)-(\d\d)$", r":\1:\2", folder.name))
        self.accounts = (folder / "accounts.cfg").read_text()
        self.shares = [row for row in csv.DictReader(open(folder / "sshare.txt"), delimiter="|") if row["User"]]
        jobs = [dict(re.findall(r"(\S+?)=(\S*)", block)) for block in (folder / "jobs.txt").read_text().split("\n\n")]
        by_id = {fields.get("JobId"): fields for fields in jobs}
        header, *rows = (line.split() for line in open(folder / "sprio.txt"))
        self.rows = [by_id[row[0]] | dict(zip(header, row), queue=row[1]) for row in rows if row[0] in by_id]
        ticks = [seconds(row["AccrueTime"]) + int(row["AGE"]) * setting("PriorityMaxAge") * 60 / setting("PriorityWeightAge")
                 for row in self.rows if 0 < int(row["AGE"]) < setting("PriorityWeightAge")]
        self.tick = round(statistics.median(ticks))


SNAPSHOTS = [Snapshot(folder) for folder in sorted((RECORDING / "snapshots").iterdir())]
ASKED = {row["id"]: row["sbatch"] for row in map(json.loads, open(RECORDING / "asked.jsonl"))}
with gzip.open(RECORDING / "sacct-all.txt.gz", "rt") as export:
    ATTEMPTS = [row for row in csv.DictReader(export, delimiter="|", quoting=csv.QUOTE_NONE) if row["User"]]
FIRST_SUBMIT = {row["JobID"]: seconds(row["Submit"]) for row in sorted(ATTEMPTS, key=lambda row: row["Submit"], reverse=True)}
BEGINNING = min(FIRST_SUBMIT.values())


def first_tick(snapshot):
    """A job that only starts the clock, so that the run's ticks fall where the real ones did."""
    return job(999999, snapshot.tick - ((snapshot.tick - BEGINNING) // PERIOD_S + 1) * PERIOD_S, "u1", "--hold")


def fixed_factor(factor, column):
    """What depends on the request alone, and on whether backfill had tried it by the last tick."""
    cases = collections.defaultdict(list)
    for snapshot in SNAPSHOTS:
        for row in snapshot.rows:
            has_waited = seconds(row["EligibleTime"]) + BACKFILL_S <= snapshot.tick
            cases[row["queue"], has_waited].append(row)
    for (partition, has_waited), rows in cases.items():
        jobs = []
        for number, row in enumerate(rows, 1):
            options = re.sub(r"--(array|dependency|begin|reservation|hold)\S*", "", ASKED[row.get("ArrayJobId", row["JobId"])])
            options += "" if re.search(r"(^| )-p ", options) else f" -p {row['Partition']}"
            jobs.append(job(number, BEGINNING, row["USER"], options))
        conf = lines("NodeName|PartitionName")
        conf = re.sub(rf"^PartitionName=(?!DEFAULT|{partition} ).*", r"\g<0> State=DOWN", conf, flags=re.M)
        if has_waited:
            outage = f"Time={stamp(BEGINNING)} Until={stamp(BEGINNING + 2 * PERIOD_S)} NodeName=ALL State=DOWN\n"
        else:
            outage, conf = "", conf + "PriorityCalcPeriod=1000\n"
        found = priorities(factor, conf, jobs, outage)
        for number, row in enumerate(rows, 1):
            yield found[str(number)], int(row[column].split("=")[-1]), 1


def age():
    """Each job waits for nodes of its own, which come up when it really left the queue."""
    for snapshot in SNAPSHOTS:
        groups = collections.defaultdict(list)
        for row in ATTEMPTS:
            if seconds(row["Eligible"]) <= snapshot.time:
                groups[row["JobID"].split("_")[0], row["Submit"]].append(row)
        conf, changes, jobs, names = "", "", [first_tick(snapshot)], {}
        for number, rows in enumerate(groups.values(), 1):
            eligible = min(seconds(row["Eligible"]) for row in rows)
            rows.sort(key=lambda row: (min(seconds(row["Start"]), seconds(row["End"]), snapshot.time), len(row["JobID"]), row["JobID"]))
            for task, row in enumerate(rows):
                left = min(seconds(row["Start"]), seconds(row["End"]), snapshot.time)
                conf += f"NodeName=n{number}-{task} CPUs=1 RealMemory=9999 Features=f{number}\n"
                changes += f"Time={stamp(BEGINNING - DAY_S)} Until={stamp(left)} NodeName=n{number}-{task} State=DOWN\n"
            waiting = [task for task, row in enumerate(rows) if min(seconds(row["Start"]), seconds(row["End"])) > snapshot.time]
            if waiting:  # of an array, the first task stands for all
                names[rows[waiting[0]]["JobIDRaw"]] = f"{number}_{waiting[0]}" if len(rows) > 1 else str(number)
            options = f"-C f{number} -t 999" + (f" --array=0-{len(rows) - 1}" if len(rows) > 1 else "")
            if rows[0]["QOS"] == "normal":
                options += f" --begin={stamp(eligible)}"
                jobs.append(job(number, FIRST_SUBMIT[rows[0]["JobID"]], rows[0]["User"], options, 9999))
        found = priorities("Age", conf + "PartitionName=all Nodes=ALL Default=YES\n", jobs, changes)
        for row in snapshot.rows:
            if names.get(row["JobId"]) in found:
                yield found[names[row["JobId"]]], int(row["AGE"]), 17  # what BACKFILL_S is worth


def fair_share():
    """Every attempt runs as it did, on one large node. Then each user submits a job."""
    conf = ("NodeName=n[1-3] CPUs=1024 RealMemory=99999999 Gres=gpu:99\n" + lines("PartitionName=DEFAULT")
            + "PartitionName=all Nodes=ALL Default=YES MaxTime=999\n")
    for snapshot in SNAPSHOTS:
        jobs = [first_tick(snapshot)]
        for number, row in enumerate(ATTEMPTS, 1000):
            start = seconds(row["Start"])
            if start < snapshot.time and row["AllocTRES"]:
                held = dict(pair.split("=") for pair in row["AllocTRES"].split(","))
                options = f"-c{held['cpu']} --mem={held['mem']} --gres=gpu:{held.get('gres/gpu', 0)} -t 999"
                jobs.append(job(number, start - 1, row["User"], options, min(seconds(row["End"]), snapshot.time) - start))
        users = [row for row in snapshot.shares if row["User"] != "root"]
        jobs += [job(number, snapshot.tick, row["User"], "") for number, row in enumerate(users, 1)]
        found = priorities("Fairshare", conf, jobs)
        for number, row in enumerate(users, 1):
            yield found[str(number)], float(row["FairShare"]) * setting("PriorityWeightFairshare"), 1


# The size of a job that has waited goes by the nodes on which it was last tried.
CHECKS = [("job size", fixed_factor("JobSize", "JOBSIZE"), 97), ("TRES", fixed_factor("TRES", "TRES"), 100),
          ("QOS", fixed_factor("QOS", "QOS"), 100), ("age", age(), 100), ("fair-share", fair_share(), 100)]
failed = False
for title, pairs, least_percent in CHECKS:
    agreed = [ours is not None and abs(ours - real) <= slack for ours, real, slack in pairs]
    print(f"{title}: {sum(agreed)} of {len(agreed)} agree")
    failed |= not agreed or 100 * sum(agreed) < least_percent * len(agreed)
sys.exit(failed)
