WITH middle(time) AS (SELECT avg(submit_time) FROM jobs)
SELECT printf('JobId=%d UserId=%s(1) JobState=RUNNING Partition=%s NodeList=%s NumNodes=1 NumCPUs=%d '
              || 'Nodes=%s CPU_IDs=%s Mem=%d GRES=%s', row_number() OVER (), user, partition, node,
              placements.cpus, node, cpu_ids, placements.mem_mb, gres)
FROM middle, placements JOIN jobs USING (job_id)
WHERE nodes = 1 AND placements.start_time <= time AND time < placements.end_time;
