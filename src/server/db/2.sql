-- For both engines. Each one's own part follows, in 2.sqlite.sql and 2.postgres.sql.

-- Every result that a submission has had. Rows are only ever added.
CREATE TABLE judgings (
    id {id},
    submission BIGINT NOT NULL REFERENCES submissions,
    edition TEXT NOT NULL,
    judged BIGINT NOT NULL,
    verdict TEXT NOT NULL,
    points DOUBLE PRECISION,
    json TEXT NOT NULL
);
CREATE INDEX judgings_by_submission ON judgings (submission, id);
INSERT INTO judgings (submission, edition, judged, verdict, points, json)
    SELECT s.id, edition, judged, verdict, points, json
    FROM submissions s JOIN reports ON submission = s.id AND kind = 'judge' ORDER BY s.id;

-- The judging that counts. The submission repeats its edition, time, verdict and points.
ALTER TABLE submissions ADD COLUMN judging BIGINT;
UPDATE submissions SET judging = (SELECT id FROM judgings WHERE submission = submissions.id);
-- 1 from when a rejudging is ordered until one ends in a verdict other than JE.
ALTER TABLE submissions ADD COLUMN is_outdated BIGINT NOT NULL DEFAULT 0;
DROP INDEX submissions_for_grades;
CREATE INDEX submissions_for_grades ON submissions (owner, problem, verdict, points, is_outdated);
CREATE INDEX submissions_by_edition ON submissions (problem, edition);

-- The latest search for each submission's smallest failing input.
CREATE TABLE hacks (
    submission BIGINT PRIMARY KEY REFERENCES submissions,
    json TEXT NOT NULL,
    -- 1 if it may no longer hold, or may show a secret case. Then only the teacher sees it.
    is_outdated BIGINT NOT NULL
);
INSERT INTO hacks SELECT submission, json, 1 FROM reports WHERE kind = 'hack';
DROP TABLE reports;

-- 1 if every case must be run, whatever a worker's cache holds.
ALTER TABLE tasks ADD COLUMN is_fresh BIGINT NOT NULL DEFAULT 0;

-- What the gradebook needs of each problem that was ever on offer.
CREATE TABLE problems (name TEXT PRIMARY KEY, lower_is_better BIGINT NOT NULL);

-- The teacher's forms that were carried out, so that none is carried out twice.
CREATE TABLE forms (hash TEXT PRIMARY KEY, note TEXT NOT NULL, sent BIGINT NOT NULL);
