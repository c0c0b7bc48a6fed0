//! `headroom doctor`, always in a temporary home.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use assert_cmd::Command;
use rusqlite::Connection;

use super::init::write;
use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox, assert_shows};
use crate::store::stored;

/// A sandbox whose `bin` has this program.
fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("bin")).unwrap();
    symlink(BIN, sandbox.path("bin/headroom")).unwrap();
    sandbox
}

fn command(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.command(args);
    command.env(
        "PATH",
        format!("{}:{}", sandbox.path("first").display(), sandbox.path("bin").display()),
    );
    command
}

fn doctor(sandbox: &Sandbox, code: i32) -> String {
    let run = command(sandbox, &["doctor"]).assert().code(code).stderr("");
    String::from_utf8_lossy(&run.get_output().stdout)
        .replace(sandbox.path("").to_str().unwrap(), "~/")
}

#[test]
fn a_sound_installation_says_which_hooks_have_fired() {
    let sandbox = installed();
    for args in [&["claude", "--rewrite"][..], &["codex"], &["opencode", "--project"]] {
        command(&sandbox, &[&["init"], args].concat()).assert().success();
    }
    insta::assert_snapshot!(doctor(&sandbox, 0).replace(env!("CARGO_PKG_VERSION"), "V"));
    assert!(!sandbox.path("state").exists());
    sandbox.text(&["hook", "claude"], "{}");
    stored(&sandbox, request_log(1, 400));
    assert_shows(&doctor(&sandbox, 0), ["with --rewrite; last fired", "is sound, with 1 original"]);
}

#[test]
fn each_fault_comes_with_its_remedy() {
    let sandbox = installed();
    let other = write(&sandbox, "first/headroom", "#!/bin/sh\n");
    // A shell passes over a file that it cannot execute.
    doctor(&sandbox, 0);
    fs::set_permissions(other, PermissionsExt::from_mode(0o755)).unwrap();
    let stale =
        r#"{"hooks": {"PostToolUse": [{"hooks": [{"command": "/gone/headroom hook claude"}]}]}}"#;
    write(&sandbox, ".claude/settings.local.json", stale);
    write(&sandbox, ".gemini/settings.json", "{\"hooks\": ");
    let hash = stored(&sandbox, request_log(1, 400));
    Connection::open(sandbox.store())
        .unwrap()
        .execute("UPDATE chunks SET data = x'00'", [])
        .unwrap();
    let folder = std::path::Path::new(BIN).canonicalize().unwrap();
    let report = doctor(&sandbox, 1).replace(folder.parent().unwrap().to_str().unwrap(), "FOLDER");
    insta::assert_snapshot!(report.replace(&hash, "HASH"));

    fs::write(sandbox.store(), "overwritten ".repeat(99)).unwrap();
    assert_shows(&doctor(&sandbox, 1), ["store.db is damaged", "run `headroom gc`"]);
    sandbox.text(&["gc"], "");
    assert_shows(&doctor(&sandbox, 1), ["store.db is sound"]);
}
