-- Times are Unix milliseconds, and 0 means never. Key texts collate as "C" so that both
-- databases export rows in one order. A table with a seq column is mirrored by every
-- aggregator: seq is the installation's sequence number when the row last changed.

CREATE TABLE installation (
    id           TEXT COLLATE "C" PRIMARY KEY,
    seq          BIGINT NOT NULL,
    edit_seq     BIGINT NOT NULL, -- seq at the last change that was not a judgement
    last_fleet   BIGINT NOT NULL, -- ids are never used again: spools may still hold them
    current_file TEXT NOT NULL
);

-- The digest of every fleet file ever applied, to tell an old file from an edited one.
CREATE TABLE files (
    digest TEXT COLLATE "C" PRIMARY KEY
);

-- One row. The fence grows with each new holder, and the beat with each sign of life.
CREATE TABLE lease (
    holder TEXT NOT NULL,
    fence  BIGINT NOT NULL,
    beat   BIGINT NOT NULL
);

CREATE TABLE orgs (
    id           BIGINT PRIMARY KEY,
    slug         TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL,
    quota        TEXT NOT NULL, -- JSON
    destinations TEXT NOT NULL, -- JSON
    deleted_at   BIGINT NOT NULL,
    seq          BIGINT NOT NULL -- also moves when one of its pages changes
);

CREATE TABLE pages (
    slug          TEXT COLLATE "C" PRIMARY KEY,
    org_id        BIGINT NOT NULL REFERENCES orgs (id),
    proved_domain TEXT NOT NULL,
    body          TEXT NOT NULL -- JSON
);
CREATE INDEX pages_by_org ON pages (org_id);

CREATE TABLE regions (
    id         BIGINT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    token_hash TEXT NOT NULL, -- empty for the built-in region and once revoked
    added_at   BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL,
    backlog    BIGINT NOT NULL,
    silent_at  BIGINT NOT NULL -- seen_at as it was when the silence was announced
);

CREATE TABLE fleets (
    id       BIGINT PRIMARY KEY,
    org_id   BIGINT NOT NULL REFERENCES orgs (id),
    name     TEXT NOT NULL,
    place    BIGINT NOT NULL, -- order on the page, from 1; 0 once removed
    revision BIGINT NOT NULL,
    windows  TEXT NOT NULL, -- JSON: maintenance started by hand
    ping     TEXT NOT NULL, -- a timer's token
    seq      BIGINT NOT NULL,
    UNIQUE (org_id, name)
);
CREATE INDEX fleets_by_seq ON fleets (seq);

CREATE TABLE revisions (
    fleet_id BIGINT NOT NULL REFERENCES fleets (id),
    revision BIGINT NOT NULL,
    since    BIGINT NOT NULL,
    origin   TEXT NOT NULL, -- 'file' for the operator's fleet file, else 'user'
    body     TEXT NOT NULL, -- JSON
    PRIMARY KEY (fleet_id, revision)
);

-- A timer's whole state: its latest check-in.
CREATE TABLE check_ins (
    fleet_id BIGINT PRIMARY KEY,
    at       BIGINT NOT NULL
);

-- What reports have in common is stored once a day, so that retention is a range delete.
CREATE TABLE findings (
    day    BIGINT NOT NULL,
    digest BYTEA NOT NULL,
    body   BYTEA NOT NULL, -- CBOR
    PRIMARY KEY (day, digest)
);

CREATE TABLE reports (
    round_start BIGINT NOT NULL,
    fleet_id    BIGINT NOT NULL,
    round_end   BIGINT NOT NULL,
    region_id   INTEGER NOT NULL,
    revision    INTEGER NOT NULL,
    digest      BYTEA NOT NULL,
    timings     BYTEA NOT NULL,
    PRIMARY KEY (round_start, fleet_id, round_end, region_id)
) /* clustered */;

-- One row for each report whose round awaits judging.
CREATE TABLE arrivals (
    id          BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    round_start BIGINT NOT NULL,
    fleet_id    BIGINT NOT NULL,
    round_end   BIGINT NOT NULL,
    region_id   INTEGER NOT NULL,
    late        INTEGER NOT NULL
);
CREATE INDEX arrivals_in_time ON arrivals (id) WHERE late = 0;

CREATE TABLE spans (
    fleet_id   BIGINT NOT NULL,
    span_start BIGINT NOT NULL,
    span_end   BIGINT NOT NULL,
    outcome    BYTEA NOT NULL, -- CBOR
    seq        BIGINT NOT NULL,
    PRIMARY KEY (fleet_id, span_start)
);
CREATE INDEX spans_by_seq ON spans (seq);

-- The closed doors of each round that changed a fleet's state. It outlives the reports.
CREATE TABLE evidence (
    fleet_id    BIGINT NOT NULL,
    round_start BIGINT NOT NULL,
    body        BYTEA NOT NULL, -- CBOR
    PRIMARY KEY (fleet_id, round_start)
);

CREATE TABLE standings (
    fleet_id BIGINT PRIMARY KEY,
    body     BYTEA NOT NULL, -- CBOR
    seq      BIGINT NOT NULL
);

CREATE TABLE verdicts (
    fleet_id BIGINT PRIMARY KEY,
    body     BYTEA NOT NULL, -- CBOR
    seq      BIGINT NOT NULL
);

-- A ring for each fleet, one day round.
CREATE TABLE latencies (
    fleet_id BIGINT NOT NULL,
    slot     BIGINT NOT NULL,
    body     BYTEA NOT NULL, -- CBOR
    seq      BIGINT NOT NULL,
    PRIMARY KEY (fleet_id, slot)
);
CREATE INDEX latencies_by_seq ON latencies (seq);

CREATE TABLE incidents (
    id     TEXT COLLATE "C" PRIMARY KEY,
    org_id BIGINT NOT NULL REFERENCES orgs (id),
    body   TEXT NOT NULL, -- JSON
    seq    BIGINT NOT NULL
);
CREATE INDEX incidents_by_seq ON incidents (seq);

CREATE TABLE alerts (
    id        TEXT COLLATE "C" PRIMARY KEY,
    org_id    BIGINT NOT NULL REFERENCES orgs (id),
    raised_at BIGINT NOT NULL,
    body      TEXT NOT NULL -- JSON
);
CREATE INDEX alerts_by_time ON alerts (raised_at);

-- The outbox. Each destination's deliveries for one fleet go out in the order of id.
CREATE TABLE deliveries (
    id          BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    alert_id    TEXT COLLATE "C" NOT NULL REFERENCES alerts (id),
    org_id      BIGINT NOT NULL,
    destination TEXT NOT NULL,
    fleet_id    BIGINT NOT NULL,
    state       TEXT NOT NULL,
    attempts    BIGINT NOT NULL,
    first_at    BIGINT NOT NULL,
    next_at     BIGINT NOT NULL,
    problem     TEXT NOT NULL,
    UNIQUE (alert_id, destination)
);
CREATE INDEX deliveries_by_org ON deliveries (org_id, id);
CREATE INDEX deliveries_waiting ON deliveries (org_id, destination, fleet_id, id) WHERE state = 'waiting';

-- Visitors who asked for mail. The token is in the links that confirm and unsubscribe.
CREATE TABLE subscribers (
    token        TEXT COLLATE "C" PRIMARY KEY,
    org_id       BIGINT NOT NULL REFERENCES orgs (id),
    page         TEXT NOT NULL,
    email        TEXT NOT NULL,
    asked_at     BIGINT NOT NULL,
    confirmed_at BIGINT NOT NULL,
    UNIQUE (page, email)
);

CREATE TABLE audit (
    id      BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org_id  BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL
);
CREATE INDEX audit_by_org ON audit (org_id, id);
