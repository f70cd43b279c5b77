-- The addresses that a region's probes come from, with spaces between them.
ALTER TABLE regions ADD COLUMN sources TEXT NOT NULL DEFAULT '';
