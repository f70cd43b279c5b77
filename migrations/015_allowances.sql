-- The limits on signing in, which all aggregators share. A bucket with no row is full.
CREATE TABLE allowances (
    digest     TEXT COLLATE "C" PRIMARY KEY,
    expires_at BIGINT NOT NULL -- when it is full again
);

-- Where each user has signed in lately. Others' guesses cannot keep them out from there.
CREATE TABLE known_networks (
    user_id      TEXT COLLATE "C" NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    digest       TEXT COLLATE "C" NOT NULL,
    signed_in_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, digest)
);
