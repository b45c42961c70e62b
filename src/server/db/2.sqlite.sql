-- Students may share a name. SQLite cannot drop a unique column, so the table is made again, with
-- its counter: the number of a removed student is never given out again.
ALTER TABLE students RENAME TO old_students;
CREATE TABLE students (number {id}, name TEXT NOT NULL, id TEXT, token_hash TEXT UNIQUE);
UPDATE sqlite_sequence SET name = 'students' WHERE name = 'old_students';
INSERT INTO students SELECT number, name, id, token_hash FROM old_students;
DROP TABLE old_students;

-- Version 1 kept a second copy of each job in the tables of the apalis library.
DROP TABLE IF EXISTS Jobs;
DROP TABLE IF EXISTS Workers;
DROP TABLE IF EXISTS _sqlx_migrations;
