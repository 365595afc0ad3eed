-- OAuth on /mcp.

-- A client registers itself and belongs to no tenant. `redirect_uris` has one on each line.
CREATE TABLE oauth_clients (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    -- Absent for a public client.
    secret_hash TEXT,
    used_at BIGINT NOT NULL
);
CREATE INDEX oauth_clients_by_use ON oauth_clients (used_at);

-- An authorization request whose page was given a browser's code. If it is allowed, its id becomes
-- that of the grant. `status` is pending, denied, allowed or exchanged.
CREATE TABLE oauth_requests (
    id TEXT PRIMARY KEY,
    browser_id TEXT NOT NULL REFERENCES browsers (id) ON DELETE CASCADE,
    client_id TEXT NOT NULL REFERENCES oauth_clients (id) ON DELETE CASCADE,
    redirect_uri TEXT NOT NULL,
    state TEXT,
    challenge TEXT NOT NULL,
    -- Of the secret with which the page asks for the outcome.
    ticket_hash TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    code_hash TEXT UNIQUE,
    code_expires_at BIGINT
);
CREATE INDEX oauth_requests_by_browser ON oauth_requests (browser_id);
CREATE INDEX oauth_requests_by_client ON oauth_requests (client_id);
CREATE INDEX oauth_requests_by_expiry ON oauth_requests (expires_at);

-- A grant that a client holds. Refresh tokens are signed and numbered, so none is stored.
CREATE TABLE oauth_grants (
    grant_id TEXT PRIMARY KEY REFERENCES grants (id) ON DELETE CASCADE,
    browser_id TEXT NOT NULL,
    client_id TEXT NOT NULL REFERENCES oauth_clients (id) ON DELETE CASCADE,
    -- The numbers of the newest refresh token, and of the one that was exchanged for it.
    serial BIGINT NOT NULL,
    previous_serial BIGINT NOT NULL,
    rotated_at BIGINT NOT NULL
);
CREATE INDEX oauth_grants_by_client ON oauth_grants (client_id);
