-- Whether a submission did not count when it was sent. An extension may make it count later.
ALTER TABLE submissions ADD COLUMN was_practice BIGINT NOT NULL DEFAULT 0;
