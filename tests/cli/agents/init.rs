//! `headroom init`, always in a temporary home.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::PathBuf;

use predicates::str::contains;
use serde_json::{Value, json};

use crate::sandbox::{BIN, Sandbox, assert_shows};

const CLAUDE: &str = ".claude/settings.json";

pub fn write(sandbox: &Sandbox, name: &str, text: &str) -> PathBuf {
    let path = sandbox.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

#[test]
fn each_agent_gets_its_own_shape_once_and_undo_removes_it() {
    let files = [
        ("claude", CLAUDE),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("copilot", ".copilot/hooks/headroom.json"),
        ("cursor", ".cursor/hooks.json"),
        ("opencode", ".config/opencode/plugins/headroom.js"),
    ];
    let mut shapes = Vec::new();
    for (agent, file) in files {
        let sandbox = Sandbox::new();
        assert_shows(&sandbox.text(&["init", agent], ""), [file, BIN, "permission rules"]);
        let text = read(&sandbox, file);
        assert_shows(&sandbox.text(&["init", agent], ""), ["is up to date"]);
        assert_eq!(read(&sandbox, file), text);
        shapes.push(match serde_json::from_str::<Value>(&text) {
            Ok(settings) => settings.to_string(),
            Err(_) => text.lines().find(|line| line.contains(BIN)).unwrap().to_owned(),
        });
        sandbox.text(&["init", agent, "--undo"], "");
        assert!(!sandbox.path(file).exists(), "{agent}");
        assert_shows(&sandbox.text(&["init", agent, "--undo"], ""), ["no hook of ours"]);
    }
    let shapes = shapes.join("\n").replace(&*shlex::try_quote(BIN).unwrap(), "H").replace(BIN, "H");
    insta::assert_snapshot!(shapes, @r#"
    {"hooks":{"PostToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"H hook claude","timeout":30}]}]}}
    {"hooks":{"PostToolUse":[{"matcher":"^Bash$","hooks":[{"type":"command","command":"H hook codex","timeout":30}]}]}}
    {"hooks":{"AfterTool":[{"matcher":"^run_shell_command$","hooks":[{"type":"command","name":"headroom","command":"H hook gemini || true","timeout":30000}]}]}}
    {"version":1,"hooks":{"postToolUse":[{"type":"command","matcher":"bash","bash":"H hook copilot || true","timeoutSec":30}]}}
    {"version":1,"hooks":{"postToolUse":[{"command":"H hook cursor","matcher":"^MCP:","timeout":30}]}}
    const settings = {"hook":["H","hook","opencode"],"rewrite":false};
    "#);
}

#[test]
fn undo_gives_back_every_byte_and_spares_foreign_hooks() {
    let foreign = json!({"env": {"KEY": "secret"}, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
        {"command": "guard"}, {"command": "headroom init hook ensure --marker headroom-init-claude"}
    ]}]}});
    let pretty = format!("{foreign:#}\n");
    let odd = "\u{feff}{ \"ratio\":1.10, \"name\": \"\\u00e9\" }".to_owned();
    for old in [pretty.replace("  ", "\t").replace('\n', "\r\n"), pretty, foreign.to_string(), odd]
    {
        let sandbox = Sandbox::new();
        write(&sandbox, CLAUDE, &old);
        let said = sandbox.text(&["init", "claude", "--rewrite"], "");
        assert_shows(&said, ["deny rule", "never allow `headroom run`"]);
        let new = read(&sandbox, CLAUDE);
        assert_eq!(new.matches(" hook claude").count(), 2, "{new}");
        assert_eq!(new.contains('\r'), old.contains('\r'));
        serde_json::from_str::<Value>(new.trim_start_matches('\u{feff}')).unwrap();
        sandbox.text(&["init", "claude", "--undo"], "");
        assert_eq!(read(&sandbox, CLAUDE), old);
    }
}

#[test]
fn the_diff_shows_our_entry_and_none_of_the_users_strings() {
    let settings = json!({"env": {"TOKEN": "secret"}, "keys": ["a \" secret"], "apiKey": "secret"});
    for old in [settings.to_string(), format!("{settings:#}\n")] {
        let sandbox = Sandbox::new();
        write(&sandbox, CLAUDE, &old);
        for args in [&["init", "claude"][..], &["init", "claude", "--undo"]] {
            let said = sandbox.text(args, "");
            assert_shows(&said, ["\n@@ -", "\"apiKey\":", "\"…\"", " hook claude\""]);
            assert!(!said.contains("secret"), "{said}");
        }
    }
}

#[test]
fn an_older_entry_is_updated_in_place_and_a_shared_group_stays() {
    let sandbox = Sandbox::new();
    let settings = |hooks: Value| json!({"hooks": {"PostToolUse": [{"hooks": hooks}]}});
    let ours = json!({"command": "/old/headroom hook claude", "timeout": 5});
    write(&sandbox, CLAUDE, &settings(json!([ours, {"command": "audit"}, ours])).to_string());
    let now = || serde_json::from_str::<Value>(&read(&sandbox, CLAUDE)).unwrap();

    sandbox.text(&["init", "claude", "--rewrite"], "");
    sandbox.text(&["init", "claude", "--exclude", "git show"], "");
    let command = format!("{} hook claude '--exclude=git show'", shlex::try_quote(BIN).unwrap());
    assert_eq!(now(), settings(json!([{"command": command, "timeout": 5}, {"command": "audit"}])));
    sandbox.text(&["init", "claude", "--undo"], "");
    assert_eq!(now(), settings(json!([{"command": "audit"}])));
}

#[test]
fn the_filters_options_reach_the_hook() {
    let sandbox = Sandbox::new();
    sandbox.text(&["init", "claude", "-b", "4k", "-k", "ORD", "--lossless", "--no-store"], "");
    assert_shows(
        &read(&sandbox, CLAUDE),
        ["hook claude -b4000 --lossless '--keep=ORD' --no-store"],
    );
    sandbox.command(&["init", "claude", "-q", "why"]).assert().code(2).stderr(contains("--query"));
}

#[test]
fn a_file_that_cannot_be_understood_is_refused() {
    let sandbox = Sandbox::new();
    for old in
        ["{\"a\": 1,", "// note\n{}", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"PostToolUse": 1}}"#]
    {
        write(&sandbox, CLAUDE, old);
        sandbox.command(&["init", "claude"]).assert().code(2).stderr(contains("left as it is"));
        assert_eq!(read(&sandbox, CLAUDE), old);
    }
    let plugin = write(&sandbox, ".config/opencode/plugins/headroom.js", "// mine\n");
    sandbox.command(&["init", "opencode", "--undo"]).assert().code(2);
    assert!(plugin.exists());
}

#[test]
fn links_modes_and_owners_are_kept() {
    let sandbox = Sandbox::new();
    let target = write(&sandbox, "dotfiles/claude.json", "{\"model\": \"m\"}");
    fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    // Only root can give a file away.
    let _ = chown(&target, Some(4321), Some(4321));
    let owner = || target.metadata().map(|file| [file.uid(), file.gid()]).unwrap();
    let old_owner = owner();
    fs::create_dir(sandbox.path(".claude")).unwrap();
    symlink("../dotfiles/claude.json", sandbox.path(CLAUDE)).unwrap();
    sandbox.text(&["init", "claude"], "");
    assert!(sandbox.path(CLAUDE).is_symlink());
    assert_eq!(owner(), old_owner);
    assert_shows(&fs::read_to_string(&target).unwrap(), ["hook claude"]);
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(sandbox.path("dotfiles")).unwrap().count(), 1);
}

#[test]
fn an_awkward_path_is_quoted_so_that_a_shell_runs_it() {
    let sandbox = Sandbox::new();
    let folder = sandbox.path("it's $my bin");
    fs::create_dir(&folder).unwrap();
    symlink(BIN, folder.join("headroom")).unwrap();
    sandbox.command(&["init", "claude"]).env("PATH", &folder).assert().success().stderr("");
    let settings: Value = serde_json::from_str(&read(&sandbox, CLAUDE)).unwrap();
    let command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let done = sandbox.program("sh").args(["-c", &format!("{command} --help")]).output().unwrap();
    assert_shows(&String::from_utf8_lossy(&done.stdout), ["Usage: headroom hook"]);
    assert_shows(command, ["my bin"]);
}

#[test]
fn only_the_file_that_was_asked_for_is_written() {
    let sandbox = Sandbox::new();
    assert_shows(
        &sandbox.text(&["init", "codex", "--dry-run"], ""),
        ["+  \"hooks\"", "/hooks", "from scripts", "`headroom wrap codex`"],
    );
    sandbox.command(&["init", "cursor", "--rewrite"]).assert().code(2).stderr(contains("approval"));
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
    sandbox.text(&["init", "claude", "--project"], "");
    let mut moved = sandbox.command(&["init", "claude"]);
    moved.env("CLAUDE_CONFIG_DIR", sandbox.path("moved")).assert().success();
    let files = [".claude/settings.local.json", "moved/settings.json", CLAUDE];
    assert_eq!(files.map(|file| sandbox.path(file).exists()), [true, true, false]);
}

#[test]
fn comments_in_geminis_settings_stay_where_they_are() {
    let file = ".gemini/settings.json";
    for old in [
        "// mine, é\n{\n  \"theme\": \"a//b\" // dark, {really}\n}\n",
        "\u{feff}{\r\n\t/* a\r\n * b */\r\n\t\"a\": 1 // one\r\n}",
        "{\n  // nothing yet\n}\n",
        "{\"a\": 1 /* one, */ }",
        "{\n  \"hooks\": {\n    \"AfterTool\": [\n      {\"hooks\": []} // audit\n    ]\n  }\n}\n",
    ] {
        let sandbox = Sandbox::new();
        write(&sandbox, file, old);
        sandbox.text(&["init", "gemini", "--rewrite"], "");
        let new = read(&sandbox, file);
        assert_eq!(new.matches(" hook gemini").count(), 2, "{new}");
        assert_eq!(
            old.contains("// dark"),
            new.contains("\"a//b\", // dark, {really}\n  \"hooks\"")
        );
        assert_shows(&sandbox.text(&["init", "gemini", "--rewrite"], ""), ["is up to date"]);
        sandbox.text(&["init", "gemini", "--undo"], "");
        assert_eq!(read(&sandbox, file), old);
    }
}

#[test]
fn without_an_agent_it_lists_them_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.text(&["init", "opencode"], "");
    write(&sandbox, ".codex/hooks.json", "{");
    let list = sandbox.text(&["init"], "");
    insta::assert_snapshot!(list.replace(sandbox.path("").to_str().unwrap(), "~/"));
    assert!(!sandbox.path(CLAUDE).exists());
}

#[test]
fn names_in_reports_and_messages_stay_text() {
    let sandbox = Sandbox::new();
    let odd = sandbox.path("a\x1b[2J\nb c");
    let printed = |args: &[&str]| {
        let mut command = sandbox.command(args);
        command.env("HOME", &odd).env("HEADROOM_STORE", odd.join("store.db"));
        let output = command.output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let file = odd.to_str().unwrap();
    for args in [&[file][..], &["init", "claude", "--rewrite"], &["init"], &["doctor"], &["list"]] {
        let said = printed(args);
        assert_shows(&said, [r"a\u{1b}[2J\nb c"]);
        assert!(!said.contains('\x1b') && !said.contains("\nb c"), "{said}");
    }
    assert_shows(&printed(&["init", "claude"]), ["HEADROOM_STORE='"]);
}
