-- Shows a database of format 1 as one of today's format. A temporary table or view hides the one
-- of its name, and the file is not changed.

PRAGMA temp_store = MEMORY;

-- Format 1 kept only the wait before a job's last attempt. A requeued job has queued since it first
-- became eligible, except while its earlier attempts ran.
CREATE TEMP TABLE requeued (job INTEGER PRIMARY KEY, wait_s INT);
INSERT INTO requeued
SELECT job.id, job.start_time - sum(ran_s) - min(min(began), ifnull((
    SELECT min(first_time) FROM wait CROSS JOIN reason ON reason.id = wait.reason
    WHERE wait.id BETWEEN first_wait AND first_wait + wait_count - 1 AND cause <> 'own'),
    job.start_time))
FROM (SELECT job, attempt, min(start_time) AS began, max(end_time) - min(start_time) AS ran_s
      FROM stint GROUP BY job, attempt) AS earlier
CROSS JOIN main.job ON job.id = earlier.job AND attempt < attempts
GROUP BY job.id;

CREATE TEMP VIEW job AS
SELECT *, NULL AS recorded_partition,
       ifnull((SELECT wait_s FROM requeued WHERE requeued.job = job.id),
              max(start_time - ifnull(eligible_time, start_time), 0)) AS wait_s,
       runtime_s AS work_s,
       max(recorded_start - max(submit_time, ifnull(recorded_eligible, submit_time)), 0)
           AS recorded_wait_s,
       recorded_start AS recorded_first_start, CAST(gpus AS INT) AS gpu_devices
FROM main.job;

CREATE TEMP VIEW run AS
SELECT *, NULL AS period_from, NULL AS period_to, NULL AS slurm_release, '26.05' AS rules_release
FROM main.run;

CREATE TEMP VIEW stint AS SELECT *, NULL AS gpu_type FROM main.stint;

CREATE TEMP VIEW ending AS SELECT *, NULL AS directives, 0 AS exempted FROM main.ending;

CREATE TEMP TABLE earlier_attempt (
    id INTEGER PRIMARY KEY, sequence, runtime_s, outcome, pause_s, next_begin, eligible_time,
    start_time, end_time, nodelist, nodes, cpus, mem_mb, gpus, partition);
