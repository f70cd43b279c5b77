-- One row for each subject of each alarm. It stands until ended_by names its recovery.
CREATE TABLE alarms (
    id       BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    alert_id TEXT COLLATE "C" NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    org_id   BIGINT NOT NULL,
    fleet_id BIGINT NOT NULL,
    type     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    digest   TEXT COLLATE "C" NOT NULL, -- of the subject, which may be too long for PostgreSQL to index
    ended_by TEXT COLLATE "C" NOT NULL,
    UNIQUE (alert_id, digest)
);
CREATE INDEX alarms_by_ending ON alarms (ended_by, alert_id);

CREATE INDEX deliveries_in_order ON deliveries (org_id, destination, fleet_id, id);

-- An address that no destination has any more, kept until the alarms that it heard have ended.
CREATE TABLE former_destinations (
    org_id      BIGINT NOT NULL,
    destination TEXT COLLATE "C" NOT NULL,
    since       BIGINT NOT NULL,
    body        TEXT NOT NULL, -- JSON
    PRIMARY KEY (org_id, destination)
);

-- The receivers whose last attempt failed.
CREATE TABLE failing_destinations (
    org_id      BIGINT NOT NULL,
    destination TEXT COLLATE "C" NOT NULL,
    since       BIGINT NOT NULL,
    held_until  BIGINT NOT NULL, -- the end of a wait that the receiver asked for
    problem     TEXT NOT NULL,
    PRIMARY KEY (org_id, destination)
);

-- Mail about an account that has yet to go out. It holds no token: each attempt makes a link
-- like the one in link_hash, whose own token nobody has.
CREATE TABLE letters (
    id           TEXT COLLATE "C" PRIMARY KEY,
    link_hash    TEXT COLLATE "C" NOT NULL REFERENCES links (hash) ON DELETE CASCADE,
    link_life    BIGINT NOT NULL, -- milliseconds
    email        TEXT NOT NULL,
    subject      TEXT NOT NULL,
    before_token TEXT NOT NULL,
    after_token  TEXT NOT NULL
);
CREATE INDEX letters_by_link ON letters (link_hash);
