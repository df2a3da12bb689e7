-- Shows a database of format 1 as one of today's format. A temporary table or view hides the one
-- of its name, and the file is not changed. Format 1 knows only of a job's last wait.

PRAGMA temp_store = MEMORY;

CREATE TEMP VIEW job AS
SELECT *, NULL AS recorded_partition,
       max(start_time - ifnull(eligible_time, start_time), 0) AS wait_s, runtime_s AS work_s,
       max(recorded_start - max(submit_time, ifnull(recorded_eligible, submit_time)), 0)
           AS recorded_wait_s,
       recorded_start AS recorded_first_start, CAST(gpus AS INT) AS gpu_devices
FROM main.job;

CREATE TEMP VIEW run AS
SELECT *, NULL AS period_from, NULL AS period_to, NULL AS slurm_release, '26.05' AS rules_release
FROM main.run;

CREATE TEMP VIEW ending AS SELECT *, NULL AS directives, 0 AS exempted FROM main.ending;

CREATE TEMP TABLE earlier_attempt (
    id INTEGER PRIMARY KEY, sequence, runtime_s, outcome, pause_s, next_begin, eligible_time,
    start_time, end_time, nodelist, nodes, cpus, mem_mb, gpus, partition);
