-- Students may share a name.
ALTER TABLE students DROP COLUMN known_as;

-- Version 1 kept a second copy of each job in the schema of the apalis library. The schema may
-- belong to another program, so it stays if juror is new here (no settings) or it has other jobs.
DO $$ BEGIN
    IF to_regclass('apalis.jobs') IS NOT NULL AND EXISTS (SELECT 1 FROM settings) THEN
        IF NOT EXISTS (SELECT 1 FROM apalis.jobs WHERE job_type NOT IN (SELECT name FROM queues)) THEN
            DROP SCHEMA apalis CASCADE;
        END IF;
    END IF;
END $$;
