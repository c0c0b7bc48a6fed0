//! The ways an agent reaches the filter: hooks, MCP and chat requests.
