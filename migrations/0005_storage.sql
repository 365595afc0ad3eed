-- Set from registration until the device key is first used. Tenants that stay so are deleted.
ALTER TABLE tenants ADD COLUMN unused_since BIGINT;
CREATE INDEX tenants_unused ON tenants (unused_since) WHERE unused_since IS NOT NULL;

-- The highest version among the tombstones that have been purged.
ALTER TABLE tenants ADD COLUMN purged_version BIGINT NOT NULL DEFAULT 0;
-- When the sweep first saw a tombstone.
ALTER TABLE items ADD COLUMN deleted_at BIGINT;
CREATE INDEX items_deleted ON items (tenant_id, version, deleted_at) WHERE body IS NULL;

-- The last sync receipt that a browser was given, and its tenant's newest version at that time.
ALTER TABLE browsers ADD COLUMN sync_receipt BIGINT NOT NULL DEFAULT 0;
ALTER TABLE browsers ADD COLUMN sync_head BIGINT NOT NULL DEFAULT 0;

-- The fly.io machine to which its source last connected.
ALTER TABLE browsers ADD COLUMN machine_id TEXT;

-- The bytes that a map's search words take, each in a table and two indexes.
ALTER TABLE maps ADD COLUMN index_size BIGINT NOT NULL DEFAULT 0;
UPDATE maps SET index_size =
    (SELECT COALESCE(SUM(3 * (LENGTH(word) + 24)), 0) FROM map_words WHERE map_id = maps.id);
