-- Runs on SQLite and Postgres alike, so every column is TEXT or BIGINT.
-- Times are milliseconds since the Unix epoch. Secrets that clients hold are stored as SHA-256.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE tenants (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    -- Set for throwaway tenants only.
    expires_at BIGINT
);
CREATE INDEX tenants_by_expiry ON tenants (expires_at);

CREATE TABLE browsers (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    key_hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);
CREATE INDEX browsers_by_tenant ON browsers (tenant_id);

CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    browser_id TEXT NOT NULL REFERENCES browsers (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    last_seen_at BIGINT,
    expires_at BIGINT NOT NULL
);
CREATE INDEX grants_by_browser ON grants (browser_id);
CREATE INDEX grants_by_expiry ON grants (expires_at);

CREATE TABLE pairings (
    token_hash TEXT PRIMARY KEY,
    code_hash TEXT NOT NULL UNIQUE,
    browser_id TEXT NOT NULL REFERENCES browsers (id) ON DELETE CASCADE,
    scope TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at BIGINT
);
CREATE INDEX pairings_by_browser ON pairings (browser_id);
CREATE INDEX pairings_by_expiry ON pairings (expires_at);
