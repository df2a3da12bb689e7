-- In the order of Statement in sweep_file.c.
INSERT INTO variant VALUES (?, ?);
INSERT INTO choice VALUES (?, ?, ?);
INSERT INTO run VALUES (?, ?, ?, ?, ?, ?);
INSERT INTO figure VALUES (?, ?, ?, ?, ?);
COMMIT;
SELECT run.id, digest, errors, grouping, name, figure.figure, value
FROM figure JOIN run ON run.id = figure.run
WHERE (SELECT application_id FROM pragma_application_id) = 1196577623
  AND (SELECT user_version FROM pragma_user_version) = 1
ORDER BY figure.rowid;
