-- Packs of signed capability recipes on the hub.

CREATE TABLE packs (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    public_key TEXT NOT NULL,
    recipes BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    hidden_at BIGINT,
    -- Its search words, each after a space.
    words TEXT NOT NULL,
    -- As it was sent, since its signatures cover its content.
    body TEXT NOT NULL,
    UNIQUE (tenant_id, origin)
);
CREATE INDEX packs_by_time ON packs (updated_at DESC, id);
