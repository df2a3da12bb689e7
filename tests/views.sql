-- All that two runs must agree on.
SELECT * FROM jobs ORDER BY job_id, submit_time;
SELECT * FROM placements ORDER BY job_id, attempt, node, start_time;
SELECT * FROM anomalies ORDER BY id;
SELECT * FROM pending_reasons ORDER BY job_id, first_time, reason, detail;
