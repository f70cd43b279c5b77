-- The fleet as it was written, in JSON, beside the body that probers get. It is empty if that is not known.
ALTER TABLE revisions ADD COLUMN spec TEXT NOT NULL DEFAULT '';

-- The scope of the `ajar apply` that made the fleet. It is empty for one made by hand, and '*'
-- where that is not known.
ALTER TABLE fleets ADD COLUMN scope TEXT NOT NULL DEFAULT '';
UPDATE fleets SET scope = '*';
