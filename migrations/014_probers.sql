-- Several probers may share a region's token and its fleets.
CREATE TABLE probers (
    region_id BIGINT NOT NULL,
    id        TEXT NOT NULL, -- empty for those of the first release
    seen_at   BIGINT NOT NULL,
    backlog   BIGINT NOT NULL,
    features  TEXT NOT NULL, -- what it understands, or empty if it has not said
    sources   TEXT NOT NULL,
    PRIMARY KEY (region_id, id)
);
INSERT INTO probers
SELECT id, '', seen_at, backlog, features, sources FROM regions WHERE seen_at <> 0 AND revoked_at = 0;
ALTER TABLE regions DROP COLUMN backlog;
ALTER TABLE regions DROP COLUMN features;
ALTER TABLE regions DROP COLUMN sources;
