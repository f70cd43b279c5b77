-- Addresses that an organisation has given up, and that no other may take.
CREATE TABLE reserved (
    kind   TEXT COLLATE "C" NOT NULL, -- 'page', 'domain' or 'timer'
    digest TEXT COLLATE "C" NOT NULL, -- of the slug, the domain or the token
    org_id BIGINT NOT NULL, -- 0 once it is free again
    seq    BIGINT NOT NULL,
    PRIMARY KEY (kind, digest)
);
CREATE INDEX reserved_by_org ON reserved (org_id, kind);
CREATE INDEX reserved_by_seq ON reserved (kind, seq);
