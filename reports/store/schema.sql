-- Format 2 of a run's database. The views at the end are public; docs/database.md describes them.
-- A released format must open in every later version: to change it, raise DATABASE_FORMAT and let
-- a file like format_1.sql show the old one in the new form.
-- Times are whole seconds, and NULL for what never happened. Rows are numbered from 1.
-- In a table, `gpus` counts MIG slices and shards as parts of a GPU.

-- The run: one row. Jobs submitted in [window_from, window_to) count; 0 leaves an end open.
-- Hours and utilisation cover the time from `period_from` to `period_to`. `slurm_release` is
-- the site's, if known, and `rules_release` the one whose rules were followed.
CREATE TABLE run (
    id INTEGER PRIMARY KEY, version TEXT, cluster TEXT, is_pool INT, anonymized INT,
    window_from INT, window_to INT, first_submit INT, last_end INT, jobs INT, period_from INT,
    period_to INT, slurm_release TEXT, rules_release TEXT);
CREATE TABLE option (id INTEGER PRIMARY KEY, name TEXT, value TEXT);
CREATE TABLE file (id INTEGER PRIMARY KEY, name TEXT, text TEXT);
CREATE TABLE note (id INTEGER PRIMARY KEY, kind TEXT, count INT, text TEXT);

-- The cluster. `mem_mb` is what jobs may use.
CREATE TABLE node_kind (
    id INTEGER PRIMARY KEY, sockets INT, cores_per_socket INT, threads_per_core INT, cpus INT,
    mem_mb INT, gpus NUMERIC);
-- `idx` is NULL for a resource without files. Bit s of `sockets` is set if the device is near
-- socket s, and none is if that is not known. Shards have the `idx` of their GPU as `gpu_idx`.
CREATE TABLE device (
    id INTEGER PRIMARY KEY, node_kind INT, name TEXT, type TEXT, idx INT, count INT, sockets INT,
    gpu_idx INT);
CREATE TABLE switch (id INTEGER PRIMARY KEY, name TEXT, level INT, parent INT);
CREATE TABLE node (
    id INTEGER PRIMARY KEY, name TEXT, node_kind INT, weight INT, features TEXT, switch INT);
-- The nodes that were in a partition at any time.
CREATE TABLE partition_node (id INTEGER PRIMARY KEY, partition TEXT, node INT);
-- From `time` until the partition's next row. A NULL partition is the whole cluster.
CREATE TABLE capacity (
    id INTEGER PRIMARY KEY, partition TEXT, time INT, nodes INT, cpus INT, mem_mb INT, gpus NUMERIC);
-- `state` is drained, down or absent.
CREATE TABLE outage (id INTEGER PRIMARY KEY, node INT, state TEXT, start_time INT, end_time INT);
-- Those of whole nodes.
CREATE TABLE reservation (
    id INTEGER PRIMARY KEY, name TEXT, node INT, start_time INT, end_time INT);

-- What many jobs have in common.
CREATE TABLE request (id INTEGER PRIMARY KEY, options TEXT, gpu_type TEXT);
-- The first four are as the run settled them; the rest as the trace gave them. `requeue` is 0 for
-- the site's default, 1 for yes and 2 for no.
CREATE TABLE terms (
    id INTEGER PRIMARY KEY, user TEXT, account TEXT, partition TEXT, qos TEXT,
    asked_account TEXT, asked_partition TEXT, asked_qos TEXT, reservation TEXT, licenses TEXT,
    dependency TEXT, nice INT, array_throttle INT, min_limit_s INT, requeue INT, hold INT,
    deadline INT);
-- `state` is how the job ended here and `outcome` how the trace has it end. `loss` is NULL,
-- rejected, never started or cut short. `starter` is NULL, main, backfill or recorded.
-- `directives` is a set of Directive (model/job.h). An `exempted` job ran against a rule of the site.
CREATE TABLE ending (
    id INTEGER PRIMARY KEY, state TEXT, outcome TEXT, loss TEXT, starter TEXT, in_window INT,
    has_history INT, gpu_type TEXT, refusal TEXT, directives INT, exempted INT);
-- `cause` is queue, limit, nodes, scheduler or own.
CREATE TABLE reason (id INTEGER PRIMARY KEY, name TEXT, cause TEXT, detail TEXT);

-- Jobs in the order in which they finished; `sequence` counts submissions from 0. Times and amounts
-- are those of the last attempt, and `gpu_devices` is Slurm's gres/gpu. `limit_s` is after
-- defaults, and 2147483647 is unlimited. The job's rows of `share` and `wait` follow each other.
-- `wait_s`, `work_s` and `recorded_wait_s` add up all attempts.
CREATE TABLE job (
    id INTEGER PRIMARY KEY, job_id TEXT, sequence INT, name TEXT, request INT, terms INT, ending INT,
    submit_time INT, eligible_time INT, start_time INT, end_time INT, limit_wait_s INT,
    nodes INT, cpus INT, mem_mb INT, gpus NUMERIC, nodelist TEXT,
    attempts INT, has_stints INT, priority INT, limit_s INT,
    first_share INT, share_count INT, first_wait INT, wait_count INT,
    runtime_s INT, asked_limit_s INT, begin_time INT, cancel_time INT,
    recorded_eligible INT, recorded_start INT, recorded_end INT, recorded_nodelist TEXT,
    recorded_nodes INT, recorded_cpus INT, recorded_mem_mb INT, recorded_gpus INT,
    recorded_partition TEXT, wait_s INT, work_s INT, recorded_wait_s INT, recorded_first_start INT,
    gpu_devices INT);
-- Ids come almost in order, so keeping this up costs less than sorting at the end.
CREATE INDEX job_by_id ON job (job_id);
-- The attempts that the trace shows before a job's last, in order: EarlierAttempt in model/job.h.
CREATE TABLE earlier_attempt (
    id INTEGER PRIMARY KEY, sequence INT, runtime_s INT, outcome TEXT, pause_s INT, next_begin INT,
    eligible_time INT, start_time INT, end_time INT, nodelist TEXT, nodes INT, cpus INT, mem_mb INT,
    gpus INT, partition TEXT);
-- Each stretch of running of a job that was requeued or suspended, with the state that ended it.
CREATE TABLE stint (
    id INTEGER PRIMARY KEY, job INT, attempt INT, state TEXT, partition TEXT, start_time INT,
    end_time INT, nodes INT, cpus INT, mem_mb INT, gpus NUMERIC, gpu_type TEXT);
-- What a job held of one node for one stretch. `is_local` says whether each of its GPUs there had
-- one of its cores nearby; it is NULL without GPUs, or if their affinity is not known.
CREATE TABLE share (
    id INTEGER PRIMARY KEY, job INT, attempt INT, start_time INT, end_time INT, node INT, cpus INT,
    mem_mb INT, gpus NUMERIC, cpu_ids TEXT, gres TEXT, is_local INT);
-- A job was pending for this reason for `seconds`, between `first_time` and `last_time`.
CREATE TABLE wait (
    id INTEGER PRIMARY KEY, job INT, reason INT, first_time INT, last_time INT, seconds INT);

-- Only the first of each kind are described; anomaly_count has them all.
CREATE TABLE anomaly (
    id INTEGER PRIMARY KEY, time INT, job_id TEXT, sequence INT, node TEXT, kind TEXT,
    severity TEXT, detail TEXT);
CREATE TABLE anomaly_count (id INTEGER PRIMARY KEY, kind TEXT, severity TEXT, count INT);

CREATE VIEW jobs AS
SELECT job_id, user, account, terms.partition AS partition, qos, state, submit_time, start_time,
       end_time, wait_s AS wait, nodes, cpus, mem_mb,
       gpu_devices AS gpus, nodelist, recorded_start
FROM job
LEFT JOIN terms ON terms.id = job.terms
LEFT JOIN ending ON ending.id = job.ending;

CREATE VIEW placements AS
SELECT job_id, attempt, share.start_time AS start_time, share.end_time AS end_time,
       node.name AS node, cpu_ids, share.cpus AS cpus, share.mem_mb AS mem_mb, gres,
       share.gpus AS gpus
FROM share
JOIN job ON job.id = share.job AND share.id >= first_share AND share.id < first_share + share_count
JOIN node ON node.id = share.node;

CREATE VIEW anomalies AS
SELECT id, time, job_id, node, kind, severity, detail FROM anomaly;

CREATE VIEW pending_reasons AS
SELECT job_id, reason.name AS reason, cause, detail, first_time, last_time, seconds
FROM wait
JOIN job ON job.id = wait.job AND wait.id >= first_wait AND wait.id < first_wait + wait_count
JOIN reason ON reason.id = wait.reason;
