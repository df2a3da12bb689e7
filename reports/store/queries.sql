-- Every query that reads a run's database, each under the name that database_query takes.

-- name: format
SELECT application_id, user_version FROM pragma_application_id, pragma_user_version;

-- name: run
SELECT version, cluster, is_pool, anonymized, window_from, window_to, first_submit, last_end, jobs,
       period_from, period_to, slurm_release, rules_release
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
       runtime_s, asked_limit_s, outcome, directives, has_history, recorded_eligible,
       recorded_start, recorded_end, recorded_nodelist, recorded_mem_mb, recorded_nodes,
       recorded_cpus, recorded_gpus, recorded_partition
FROM job CROSS JOIN ending ON ending.id = job.ending;

-- name: earlier_attempts_last_first
SELECT sequence, runtime_s, outcome, pause_s, next_begin, eligible_time, start_time, end_time,
       nodelist, mem_mb, nodes, cpus, gpus, partition
FROM earlier_attempt ORDER BY id DESC;

-- What stored.c keeps in memory

-- name: job_times
SELECT submit_time, ifnull(begin_time, 0), runtime_s, recorded_start, recorded_end
FROM job ORDER BY sequence;

-- name: node_kinds
SELECT sockets, cores_per_socket, threads_per_core, cpus, mem_mb, gpus FROM node_kind ORDER BY id;

-- name: gpus
SELECT node_kind, type, idx, sockets,
       EXISTS (SELECT 1 FROM device AS part
               WHERE part.node_kind = gpu.node_kind AND part.gpu_idx = gpu.idx), count
FROM device AS gpu WHERE name = 'gpu' ORDER BY id;

-- name: nodes
SELECT node_kind, ifnull(name, ''), weight, switch FROM node ORDER BY id;

-- name: partition_nodes
SELECT node, ifnull(partition, '') FROM partition_node;

-- name: capacity
SELECT partition, time, nodes, cpus, mem_mb, gpus FROM capacity ORDER BY id;

-- name: closures
SELECT node, state, start_time, end_time FROM outage
UNION ALL
SELECT node, 'reserved', start_time, end_time FROM reservation;

-- name: owners
SELECT partition, account, user FROM terms ORDER BY id;

-- name: endings
SELECT loss, in_window, gpu_type, refusal, exempted, state FROM ending ORDER BY id;

-- name: request_gpu_types
SELECT gpu_type FROM request ORDER BY id;

-- name: reasons
SELECT ifnull(name, ''), cause, detail FROM reason ORDER BY id;

-- Scans

-- name: jobs
SELECT id, job_id, request, terms, ending, submit_time, eligible_time, start_time, end_time,
       limit_wait_s, nodes, cpus, mem_mb, gpus, has_stints, wait_count, work_s,
       recorded_eligible, recorded_start, recorded_end, recorded_cpus, attempts, wait_s,
       recorded_wait_s, recorded_first_start, sequence, limit_s
FROM job WHERE id BETWEEN ?1 AND ?2;

-- name: stints
SELECT job, partition, start_time, end_time, cpus, mem_mb, gpus, attempt, state, gpu_type
FROM stint WHERE job >= ?1;

-- name: shares
SELECT job, node, start_time, end_time, cpus, mem_mb, gpus, is_local, gres FROM share;

-- name: gpu_shares
SELECT job, node, start_time, end_time, cpus, mem_mb, gpus, is_local, gres FROM share WHERE gpus > 0;

-- name: waits
SELECT job, reason, first_time, last_time, seconds FROM wait;

-- name: node_holdings
SELECT job, node, share.start_time, share.end_time, share.cpus, share.mem_mb, share.gpus, is_local,
       job_id, user, nullif(cpu_ids, ''), nullif(gres, '')
FROM share CROSS JOIN job ON job.id = share.job CROSS JOIN terms ON terms.id = job.terms
WHERE node = ?1 AND share.end_time > ?2 AND share.start_time <= ?3;

-- What was held anywhere at ?2, and since ?1 on the nodes of job ?3.
-- name: holdings_around_job
SELECT job, node, share.start_time, share.end_time, share.cpus, share.mem_mb, share.gpus, is_local,
       job_id, user, nullif(cpu_ids, ''), nullif(gres, '')
FROM share CROSS JOIN job ON job.id = share.job CROSS JOIN terms ON terms.id = job.terms
WHERE share.end_time > ?1 AND share.start_time <= ?2 AND (share.end_time > ?2 OR node IN (
    SELECT node FROM job AS own CROSS JOIN share AS held
    WHERE own.id = ?3 AND held.id BETWEEN own.first_share AND own.first_share + own.share_count - 1
          AND held.start_time = ?2));

-- The report

-- name: options
SELECT name, value FROM option ORDER BY id;

-- name: notes
SELECT kind, count, ifnull(text, '') FROM note ORDER BY id;

-- name: anomaly_counts
SELECT ifnull(kind, ''), count FROM anomaly_count;

-- name: first_anomalies
SELECT kind, min(id), job_id, detail FROM anomaly GROUP BY kind
ORDER BY severity <> 'error', severity <> 'warning', min(id);

-- name: longest_waits
SELECT ifnull(job_id, ''), name, user, partition, cpus, nullif(gpus, 0), wait_s
FROM job CROSS JOIN terms ON terms.id = job.terms WHERE job.id = ?1;

-- One job

-- name: find_job
SELECT id FROM job WHERE job_id = ?1 ORDER BY sequence;

-- name: find_parts
SELECT job_id FROM job
WHERE job_id > ?1 || '_' AND job_id < ?1 || '`' OR job_id > ?1 || '+' AND job_id < ?1 || ','
ORDER BY sequence LIMIT 1;

-- name: job_facts
SELECT job_id, name, user, account, partition, qos, state, nullif(options, ''), dependency,
       submit_time, eligible_time, start_time, end_time, wait_s, nullif(limit_s, 2147483647),
       nullif(priority, 0), starter, nodelist, nodes, cpus, nullif(mem_mb, 0), nullif(gpus, 0),
       recorded_start, recorded_nodelist
FROM job
CROSS JOIN terms ON terms.id = job.terms
CROSS JOIN ending ON ending.id = job.ending
CROSS JOIN request ON request.id = job.request
WHERE job.id = ?1;

-- name: job_waits
SELECT job, reason, first_time, last_time, seconds FROM job CROSS JOIN wait
WHERE job.id = ?1 AND wait.id BETWEEN first_wait AND first_wait + wait_count - 1
ORDER BY first_time;

-- name: job_stints
SELECT attempt, start_time, end_time, state FROM stint WHERE job = ?1;

-- name: job_anomalies
SELECT id, kind, severity, detail FROM anomaly WHERE job_id = ?1;

-- For a pool, which has no shares: the jobs that ended last while job ?1 waited from ?2 to ?3.
-- name: pool_predecessors
SELECT job_id, user, NULL, cpus, NULL, start_time, end_time
FROM job CROSS JOIN terms ON terms.id = job.terms
WHERE job.id < ?1 AND end_time > ?2 AND end_time <= ?3 AND start_time NOTNULL
ORDER BY job.id DESC LIMIT ?4;

-- Format 1 kept a requeued job's first submission and last recorded start, and noted that it had.
-- name: merged_attempts
SELECT 1 FROM note WHERE text LIKE 'earlier attempts of requeued jobs:%';

-- name: job_got_otherwise
SELECT recorded_cpus NOT IN (0, cpus) OR recorded_nodes NOT IN (0, nodes)
       OR recorded_gpus NOT IN (0, gpu_devices)
FROM job WHERE id = ?1;

-- Extracting an anomaly

-- name: anomalies_like
-- The anomaly with this id and then the others of its kind, or all of the kind with this name.
SELECT anomaly.id, time, ifnull(sequence, -1), ifnull(node.id, 0) - 1, kind, detail
FROM anomaly LEFT JOIN node ON node.name = anomaly.node
WHERE kind = ?1 OR kind = (SELECT kind FROM anomaly WHERE CAST(id AS TEXT) = ?1)
ORDER BY CAST(anomaly.id AS TEXT) != ?1, anomaly.id;

-- name: tenures
SELECT sequence, node - 1, share.start_time, share.end_time
FROM share JOIN job ON job.id = share.job ORDER BY share.id;

-- name: settled_terms
SELECT sequence, partition, account, qos FROM job CROSS JOIN terms ON terms.id = job.terms;
