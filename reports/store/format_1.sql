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

-- It also held a MIG slice as a whole GPU. gpu_size() is that of reports/figures/gpus.h, and of a
-- view's two columns with one name, the first keeps it.
CREATE TEMP VIEW node_kind AS
SELECT ifnull((SELECT sum(count * gpu_size(type)) FROM device
               WHERE node_kind = kind.id AND name = 'gpu'), gpus) AS gpus, gpus AS gpu_devices, *
FROM main.node_kind AS kind;

CREATE TEMP TABLE mean_gpu_size AS
SELECT partition, total(gpus) / total(gpu_devices) AS size
FROM (SELECT partition, node FROM partition_node UNION ALL SELECT NULL, id FROM node) AS member
JOIN node ON node.id = member.node JOIN node_kind ON node_kind.id = node.node_kind
GROUP BY partition;

CREATE TEMP VIEW capacity AS
SELECT gpus * ifnull((SELECT size FROM mean_gpu_size WHERE partition IS step.partition), 1) AS gpus, *
FROM main.capacity AS step;

CREATE TEMP VIEW share AS SELECT gpus * gpu_size(gres) AS gpus, * FROM main.share;

CREATE TEMP VIEW job AS
SELECT gpus * gpu_size((SELECT gpu_type FROM main.ending WHERE id = job.ending)) AS gpus,
       *, NULL AS recorded_partition,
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

CREATE TEMP VIEW stint AS
SELECT gpus * gpu_size((SELECT gpu_type FROM main.job JOIN main.ending ON ending.id = job.ending
                        WHERE job.id = stint.job)) AS gpus, *, NULL AS gpu_type
FROM main.stint;

CREATE TEMP VIEW ending AS SELECT *, NULL AS directives, 0 AS exempted FROM main.ending;

CREATE TEMP TABLE earlier_attempt (
    id INTEGER PRIMARY KEY, sequence, runtime_s, outcome, pause_s, next_begin, eligible_time,
    start_time, end_time, nodelist, nodes, cpus, mem_mb, gpus, partition);
