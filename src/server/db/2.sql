-- For both engines. The statements for one engine alone follow, in 2.sqlite.sql and 2.postgres.sql.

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
-- 1 from when a rejudging is queued until one ends in a verdict other than JE.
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

-- `tasks` is the job queue. A job waits until a worker from `crew` writes its name in the row.
ALTER TABLE tasks ADD COLUMN worker TEXT;
ALTER TABLE tasks ADD COLUMN priority BIGINT NOT NULL DEFAULT 0;
CREATE INDEX tasks_waiting ON tasks (queue, priority DESC, id) WHERE worker IS NULL;
CREATE INDEX tasks_by_worker ON tasks (worker) WHERE worker IS NOT NULL;
-- Each job from version 1 gets the priority that it would get if it were sent now. Rejudgings of
-- students' submissions stay at 0.
UPDATE tasks SET priority = 100 - ranked.earlier_jobs
    FROM (SELECT t.id, row_number() OVER (PARTITION BY asker ORDER BY t.id) - 1 AS earlier_jobs
          FROM tasks t JOIN submissions s ON s.id = submission
          WHERE asker = owner OR kind = 'hack') ranked
    WHERE ranked.id = tasks.id AND earlier_jobs < 100;

-- What the gradebook needs to know of each problem that was ever served.
CREATE TABLE problems (name TEXT PRIMARY KEY, lower_is_better BIGINT NOT NULL);

-- The teacher's forms that were carried out, so that none is carried out twice.
CREATE TABLE forms (hash TEXT PRIMARY KEY, note TEXT NOT NULL, sent BIGINT NOT NULL);
