ALTER TABLE tenants ADD COLUMN suspended_at BIGINT;

-- Rises with each source connection in a cluster, so that nodes agree on the newest.
ALTER TABLE browsers ADD COLUMN epoch BIGINT NOT NULL DEFAULT 0;

-- Every node reads these to close its own sockets. `credential` is a grant's id or a device key's
-- hash; without one, it is every socket of the browser.
CREATE TABLE revocations (
    id TEXT PRIMARY KEY,
    browser_id TEXT NOT NULL,
    credential TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX revocations_by_time ON revocations (created_at);

-- Wrong pairing codes of the last few minutes. `guesser` is a keyed hash of the address.
CREATE TABLE guesses (
    id TEXT PRIMARY KEY,
    guesser TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Usage totals, as imported from stock FSB. `day` is YYYY-MM-DD in UTC, and the lists are JSON.
CREATE TABLE daily_totals (
    day TEXT PRIMARY KEY,
    installs BIGINT NOT NULL,
    tokens_in BIGINT NOT NULL,
    tokens_out BIGINT NOT NULL,
    -- Absent where stock's count is known to be wrong.
    active_agents BIGINT,
    mcp_clients TEXT NOT NULL,
    regions TEXT NOT NULL
);

CREATE TABLE daily_installs (
    install_id TEXT NOT NULL,
    day TEXT NOT NULL,
    tokens_in BIGINT NOT NULL,
    tokens_out BIGINT NOT NULL,
    most_agents BIGINT NOT NULL,
    events BIGINT NOT NULL,
    PRIMARY KEY (install_id, day)
);
