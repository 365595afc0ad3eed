-- The app that a map describes, if it is not about one domain.
ALTER TABLE maps ADD COLUMN app_name TEXT;
ALTER TABLE maps ADD COLUMN app_mark TEXT;
CREATE INDEX maps_by_mark ON maps (app_mark, score DESC, updated_at DESC, id) WHERE app_mark IS NOT NULL;

-- The SHA-256 of the tenant's recovery code.
ALTER TABLE tenants ADD COLUMN recovery_hash TEXT;
CREATE UNIQUE INDEX tenants_by_recovery ON tenants (recovery_hash) WHERE recovery_hash IS NOT NULL;

-- The time of the event that gave `agents`.
ALTER TABLE live_installs ADD COLUMN agents_at BIGINT NOT NULL DEFAULT 0;
