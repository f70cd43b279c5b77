-- Besides its latest success, a timer has its latest start, and its latest failure with the job's reason.
ALTER TABLE check_ins ADD COLUMN started_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE check_ins ADD COLUMN failed_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE check_ins ADD COLUMN reason TEXT COLLATE "C" NOT NULL DEFAULT '';
