-- People, and what they may do. Secrets are stored only as hashes. A role is 1 for a
-- viewer, 2 for an editor and 3 for an owner.

CREATE TABLE users (
    id            TEXT COLLATE "C" PRIMARY KEY,
    email         TEXT COLLATE "C" NOT NULL UNIQUE,
    password_hash TEXT NOT NULL, -- empty for one who signs in only by OIDC
    added_at      BIGINT NOT NULL,
    verified_at   BIGINT NOT NULL,
    signed_in_at  BIGINT NOT NULL
);

CREATE TABLE identities (
    issuer  TEXT COLLATE "C" NOT NULL,
    subject TEXT COLLATE "C" NOT NULL,
    user_id TEXT COLLATE "C" NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject)
);

CREATE TABLE sessions (
    hash       TEXT COLLATE "C" PRIMARY KEY,
    user_id    TEXT COLLATE "C" NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

-- Links that work once. The first start's has no user.
CREATE TABLE links (
    hash       TEXT COLLATE "C" PRIMARY KEY,
    purpose    TEXT NOT NULL,
    user_id    TEXT COLLATE "C" NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE members (
    org_id   BIGINT NOT NULL REFERENCES orgs (id),
    user_id  TEXT COLLATE "C" NOT NULL REFERENCES users (id),
    role     BIGINT NOT NULL,
    added_at BIGINT NOT NULL,
    PRIMARY KEY (org_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

-- Who made each organisation, since one user may make only a few.
CREATE TABLE founders (
    org_id  BIGINT PRIMARY KEY REFERENCES orgs (id),
    user_id TEXT COLLATE "C" NOT NULL REFERENCES users (id) ON DELETE CASCADE
);

-- A maker is a user's id, or empty for the operator's command line.
CREATE TABLE invitations (
    id         TEXT COLLATE "C" PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    org_id     BIGINT NOT NULL REFERENCES orgs (id),
    email      TEXT COLLATE "C" NOT NULL,
    role       BIGINT NOT NULL,
    maker      TEXT COLLATE "C" NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (org_id, email)
);

CREATE TABLE tokens (
    id       TEXT COLLATE "C" PRIMARY KEY,
    hash     TEXT NOT NULL UNIQUE,
    org_id   BIGINT NOT NULL REFERENCES orgs (id),
    name     TEXT NOT NULL,
    role     BIGINT NOT NULL,
    maker    TEXT COLLATE "C" NOT NULL,
    added_at BIGINT NOT NULL
);
CREATE INDEX tokens_by_org ON tokens (org_id);
