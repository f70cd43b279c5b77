-- The alarms that a receiver may have, in whole or in part, though it did not say so. It is owed their ends.
CREATE TABLE unconfirmed (
    alert_id    TEXT COLLATE "C" NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    destination TEXT NOT NULL,
    PRIMARY KEY (alert_id, destination)
);
