-- A fleet's day of latencies is one row, so that an aggregator starts quickly.
-- The step's finisher fills it from the ring of a row for each quarter of an hour, and drops that.
DROP INDEX latencies_by_seq;
ALTER TABLE latencies RENAME TO latency_ring;
CREATE TABLE latencies (
    fleet_id BIGINT PRIMARY KEY,
    body     BYTEA NOT NULL, -- CBOR
    seq      BIGINT NOT NULL
);
CREATE INDEX latencies_by_seq ON latencies (seq);
