-- Students may share a name.
ALTER TABLE students DROP COLUMN known_as;
