-- A sweep's database. The views are its public format.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA application_id = 1196577623; -- "GRSW"
PRAGMA user_version = 1;
BEGIN;

CREATE TABLE variant (id INTEGER PRIMARY KEY, label TEXT NOT NULL);
CREATE TABLE choice (variant INTEGER NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL);
CREATE TABLE run (
    id INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    digest TEXT NOT NULL, -- of all that decides the result
    errors INTEGER NOT NULL,
    version TEXT NOT NULL
);
CREATE TABLE figure (
    run INTEGER NOT NULL,
    grouping TEXT NOT NULL,
    name TEXT,
    figure TEXT NOT NULL,
    value REAL NOT NULL
);

CREATE VIEW options AS
SELECT label AS variant, name, value FROM choice JOIN variant ON variant.id = choice.variant;

CREATE VIEW runs AS
SELECT label AS variant, seed, errors, version FROM run JOIN variant ON variant.id = run.variant;

CREATE VIEW results AS
SELECT label AS variant, seed, grouping, name, figure.figure, value
FROM figure JOIN run ON run.id = figure.run JOIN variant ON variant.id = run.variant;
