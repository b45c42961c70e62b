-- Whether a submission did not count when it was sent. An extension may make it count later.
ALTER TABLE submissions ADD COLUMN was_practice BIGINT NOT NULL DEFAULT 0;

-- The problem's maximum when it was last served, which its overrides are scaled to.
ALTER TABLE problems ADD COLUMN out_of DOUBLE PRECISION;
