-- What each incident adds to its organisation's limits, so that checking them reads no incident.
ALTER TABLE incidents ADD COLUMN text_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE incidents ADD COLUMN updates BIGINT NOT NULL DEFAULT 0;
ALTER TABLE incidents ADD COLUMN open_by_hand BIGINT NOT NULL DEFAULT 0; -- 1 or 0
CREATE INDEX incidents_by_org ON incidents (org_id, text_bytes, updates, open_by_hand);
