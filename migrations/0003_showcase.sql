-- The site-map hub.

CREATE TABLE authors (
    tenant_id TEXT PRIMARY KEY REFERENCES tenants (id) ON DELETE CASCADE,
    -- In lower case.
    handle TEXT NOT NULL UNIQUE
);

-- What lists show of a map's newest revision.
CREATE TABLE maps (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    domain TEXT NOT NULL,
    category TEXT NOT NULL,
    description TEXT NOT NULL,
    revision BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    -- A digest of its selectors. Checks last for as long as this does.
    selectors TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    checks BIGINT NOT NULL DEFAULT 0,
    -- Thousandths: of selectors that match in the latest checks, and of the score that ranks it.
    matching BIGINT,
    score BIGINT NOT NULL DEFAULT 500,
    hidden_at BIGINT,
    UNIQUE (tenant_id, domain)
);
CREATE INDEX maps_by_rank ON maps (score DESC, updated_at DESC, id);
CREATE INDEX maps_by_domain ON maps (domain, score DESC, updated_at DESC, id);
CREATE INDEX maps_by_category ON maps (category, score DESC, updated_at DESC, id);

CREATE TABLE map_revisions (
    map_id TEXT NOT NULL REFERENCES maps (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (map_id, revision)
);

-- The search index. A word is in hex, so that a prefix is one range under any collation.
CREATE TABLE map_words (
    word TEXT NOT NULL,
    map_id TEXT NOT NULL REFERENCES maps (id) ON DELETE CASCADE,
    PRIMARY KEY (word, map_id)
);
CREATE INDEX map_words_by_map ON map_words (map_id, word);

CREATE TABLE map_checks (
    map_id TEXT NOT NULL REFERENCES maps (id) ON DELETE CASCADE,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    matching BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (map_id, tenant_id)
);
CREATE INDEX map_checks_by_tenant ON map_checks (tenant_id);

CREATE TABLE map_reports (
    map_id TEXT NOT NULL REFERENCES maps (id) ON DELETE CASCADE,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    reason TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (map_id, tenant_id)
);
CREATE INDEX map_reports_by_tenant ON map_reports (tenant_id);

-- Telemetry and the relay's own figures.

ALTER TABLE daily_installs ADD COLUMN region TEXT;
ALTER TABLE daily_installs ADD COLUMN reports_agents BIGINT NOT NULL DEFAULT 0;
CREATE INDEX daily_installs_by_day ON daily_installs (day);
ALTER TABLE daily_totals ADD COLUMN reporting_installs BIGINT;

CREATE TABLE events (
    id TEXT PRIMARY KEY,
    install_id TEXT NOT NULL,
    happened_at BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    tokens BIGINT NOT NULL
);
CREATE INDEX events_by_install ON events (install_id);
CREATE INDEX events_by_time ON events (happened_at, tokens);
CREATE INDEX events_by_receipt ON events (received_at);

CREATE TABLE daily_clients (
    install_id TEXT NOT NULL,
    day TEXT NOT NULL,
    client TEXT NOT NULL,
    PRIMARY KEY (install_id, day, client)
);
CREATE INDEX daily_clients_by_day ON daily_clients (day);

CREATE TABLE live_installs (
    install_id TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL,
    region TEXT NOT NULL,
    agents BIGINT
);

-- `sender` is a hash of the address under a salt that is deleted with the day's rows.
CREATE TABLE telemetry_budgets (
    install_id TEXT NOT NULL,
    day TEXT NOT NULL,
    sender TEXT NOT NULL,
    tokens BIGINT NOT NULL,
    events BIGINT NOT NULL,
    PRIMARY KEY (install_id, day, sender)
);
CREATE INDEX telemetry_budgets_by_sender ON telemetry_budgets (sender);

CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL,
    browsers BIGINT NOT NULL,
    viewers BIGINT NOT NULL
);

CREATE TABLE daily_relay (
    day TEXT PRIMARY KEY,
    frames BIGINT NOT NULL,
    most_browsers BIGINT NOT NULL
);

-- Sync.

ALTER TABLE tenants ADD COLUMN last_version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE grants ADD COLUMN reads_data BIGINT NOT NULL DEFAULT 0;

-- `body` is JSON, and absent in a tombstone. Versions rise through all of a tenant's items.
CREATE TABLE items (
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    version BIGINT NOT NULL,
    writer TEXT NOT NULL,
    size BIGINT NOT NULL,
    expires_at BIGINT,
    body TEXT,
    PRIMARY KEY (tenant_id, kind, id)
);
CREATE INDEX items_by_version ON items (tenant_id, version, size);
CREATE INDEX items_by_expiry ON items (expires_at);

-- `data` is base64.
CREATE TABLE recording_parts (
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    recording_id TEXT NOT NULL,
    part BIGINT NOT NULL,
    size BIGINT NOT NULL,
    -- Set until an item names the recording, so that an abandoned upload is swept.
    expires_at BIGINT,
    data TEXT NOT NULL,
    PRIMARY KEY (tenant_id, recording_id, part)
);
CREATE INDEX recording_parts_by_expiry ON recording_parts (expires_at);
