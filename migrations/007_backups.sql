-- When the newest scheduled backup was taken, and since when they have failed while that alarm stands.
ALTER TABLE installation ADD COLUMN backed_up_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE installation ADD COLUMN backups_failing_since BIGINT NOT NULL DEFAULT 0;
