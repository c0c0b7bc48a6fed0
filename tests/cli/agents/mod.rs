//! Tests of run, hooks, MCP and chat requests.

mod doctor;
mod hooks;
mod init;
mod mcp;
mod messages;
mod reads;
mod run;
