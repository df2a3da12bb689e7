SELECT job_id AS JobID, user AS User, account AS Account, partition AS Partition, state AS State,
       submit_time AS Submit, start_time AS Start, end_time AS End, 4320 AS TimelimitRaw,
       nodelist AS NodeList,
       printf('cpu=%d,mem=%dM,node=%d,gres/gpu=%d', cpus, mem_mb, nodes, gpus) AS AllocTRES
FROM jobs WHERE start_time IS NOT NULL LIMIT :count;
