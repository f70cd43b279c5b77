-- What a registry last said of a domain, whichever organisations use it.
CREATE TABLE registrations (
    domain       TEXT COLLATE "C" PRIMARY KEY,
    registrar    TEXT NOT NULL,
    expires_at   BIGINT NOT NULL,
    confirmed_at BIGINT NOT NULL, -- when the registry last gave expires_at
    due_at       BIGINT NOT NULL, -- when it is to be asked again
    seq          BIGINT NOT NULL -- 0 while nothing is known
);
CREATE INDEX registrations_by_seq ON registrations (seq);

-- The domains that an organisation has been warned of, and that are not yet renewed.
CREATE TABLE domain_warnings (
    org_id   BIGINT NOT NULL REFERENCES orgs (id),
    domain   TEXT COLLATE "C" NOT NULL,
    since    BIGINT NOT NULL,
    reminded BIGINT NOT NULL, -- how many reminders were due when it was last announced
    fleets   TEXT NOT NULL, -- JSON: the names of those that used the domain then
    PRIMARY KEY (org_id, domain)
);
