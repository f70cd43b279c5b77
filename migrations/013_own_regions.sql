-- A region may belong to an organisation, and its name is unique only there. SQLite cannot drop a constraint.
ALTER TABLE regions RENAME TO former_regions;
CREATE TABLE regions (
    id         BIGINT PRIMARY KEY,
    org_id     BIGINT NOT NULL, -- 0 for a shared region
    name       TEXT NOT NULL,
    token_hash TEXT NOT NULL, -- empty for the built-in region and once revoked
    added_at   BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL,
    backlog    BIGINT NOT NULL,
    silent_at  BIGINT NOT NULL, -- seen_at as it was when the silence was announced
    sources    TEXT NOT NULL,
    features   TEXT NOT NULL, -- what its prober understands, or empty if it has not said
    UNIQUE (org_id, name)
);
INSERT INTO regions
SELECT id, 0, name, token_hash, added_at, revoked_at, seen_at, backlog, silent_at, sources, '' FROM former_regions;
DROP TABLE former_regions;

-- Reports outlive a deleted region, so its id is never used again.
ALTER TABLE installation ADD COLUMN last_region BIGINT NOT NULL DEFAULT 0;
UPDATE installation SET last_region = (SELECT coalesce(max(id), 0) FROM regions);
