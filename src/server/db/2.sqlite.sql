-- Students may share a name. SQLite cannot drop a unique column, so the table is made again, with
-- its counter: the number of a removed student is never given out again.
ALTER TABLE students RENAME TO old_students;
CREATE TABLE students (number {id}, name TEXT NOT NULL, id TEXT, token_hash TEXT UNIQUE);
UPDATE sqlite_sequence SET name = 'students' WHERE name = 'old_students';
INSERT INTO students SELECT number, name, id, token_hash FROM old_students;
DROP TABLE old_students;
