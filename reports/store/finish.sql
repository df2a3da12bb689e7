CREATE INDEX job_by_id ON job (job_id);
COMMIT;
