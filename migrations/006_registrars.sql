-- expires_at is now the end of the time that is known to be paid for, worked out from the
-- registry's date and the registrar's. The status is empty unless something is amiss.
ALTER TABLE registrations ADD COLUMN status TEXT NOT NULL DEFAULT '';
ALTER TABLE registrations ADD COLUMN created_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE registrations ADD COLUMN registry_expires_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE registrations ADD COLUMN registrar_expires_at BIGINT NOT NULL DEFAULT 0;
UPDATE registrations SET registry_expires_at = expires_at;
