-- For both engines: {id} and {bytes} stand for each one's own types. Times are Unix milliseconds.
-- A released migration is never edited, since its checksum is stored.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE students (
    number {id},
    -- The id, or failing that the name: what a later roster knows them by.
    known_as TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    id TEXT,
    token_hash TEXT UNIQUE
);

CREATE TABLE sessions (hash TEXT PRIMARY KEY, token_hash TEXT NOT NULL, started BIGINT NOT NULL);
CREATE INDEX sessions_by_token ON sessions (token_hash, started);

CREATE TABLE editions (digest TEXT PRIMARY KEY, parts BIGINT NOT NULL);
CREATE TABLE edition_parts (
    digest TEXT NOT NULL,
    part BIGINT NOT NULL,
    bytes {bytes} NOT NULL,
    PRIMARY KEY (digest, part)
);

CREATE TABLE submissions (
    id {id},
    -- A student's number, or 0 for the teacher.
    owner BIGINT NOT NULL,
    problem TEXT NOT NULL,
    edition TEXT NOT NULL,
    filename TEXT NOT NULL,
    language TEXT NOT NULL,
    submitted BIGINT NOT NULL,
    idempotency_key TEXT,
    fingerprint TEXT NOT NULL,
    judged BIGINT,
    verdict TEXT,
    points DOUBLE PRECISION
);
CREATE UNIQUE INDEX submissions_by_key ON submissions (owner, idempotency_key)
    WHERE idempotency_key IS NOT NULL;
CREATE INDEX submissions_by_owner ON submissions (owner, id);
CREATE INDEX submissions_by_problem ON submissions (problem, id);
CREATE INDEX submissions_by_verdict ON submissions (verdict, id);
CREATE INDEX submissions_for_grades ON submissions (owner, problem, verdict, points);

CREATE TABLE sources (submission BIGINT PRIMARY KEY REFERENCES submissions, bytes {bytes} NOT NULL);

CREATE TABLE reports (
    submission BIGINT NOT NULL REFERENCES submissions,
    kind TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (submission, kind)
);

-- Work that has no result yet. Whoever deletes the row gives the result.
CREATE TABLE tasks (
    id {id},
    submission BIGINT NOT NULL REFERENCES submissions,
    kind TEXT NOT NULL,
    asker BIGINT NOT NULL,
    edition TEXT NOT NULL,
    queue TEXT NOT NULL,
    tries BIGINT NOT NULL DEFAULT 0,
    cases_done BIGINT NOT NULL DEFAULT 0,
    case_count BIGINT NOT NULL DEFAULT 0,
    UNIQUE (submission, kind)
);
CREATE INDEX tasks_by_asker ON tasks (asker);

CREATE TABLE queues (name TEXT PRIMARY KEY);

CREATE TABLE crew (
    name TEXT PRIMARY KEY,
    languages TEXT NOT NULL,
    slots BIGINT NOT NULL,
    seen BIGINT NOT NULL
);
