-- Every query that reads a run's database, each under the name that database_query takes.

-- name: format
SELECT application_id, user_version FROM pragma_application_id, pragma_user_version;

-- name: run
SELECT version, cluster, is_pool, anonymized, window_from, window_to, first_submit, last_end, jobs
FROM run;

-- name: option
SELECT value FROM option WHERE name = ?1 AND value NOTNULL ORDER BY id;

-- Running it again

-- name: files
SELECT name, text FROM file WHERE name NOTNULL AND text NOTNULL ORDER BY id;

-- name: pool_size
SELECT cpus FROM node_kind;

-- name: requests
SELECT ifnull(options, '') FROM request ORDER BY id;

-- name: asked_terms
SELECT user, asked_account, asked_qos, reservation, asked_partition, licenses, nice, array_throttle,
       min_limit_s, requeue, hold, dependency, deadline
FROM terms ORDER BY id;

-- name: traced_jobs
SELECT sequence, job_id, name, request, terms, submit_time, ifnull(begin_time, 0), cancel_time,
       runtime_s, asked_limit_s, outcome, has_history, recorded_eligible, recorded_start,
       recorded_end, recorded_nodelist, recorded_mem_mb, recorded_nodes, recorded_cpus,
       recorded_gpus
FROM job CROSS JOIN ending ON ending.id = job.ending;
