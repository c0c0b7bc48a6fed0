//! Tests of run, hooks, MCP and chat requests.
