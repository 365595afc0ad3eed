//! The `/mcp` route of the relay.
