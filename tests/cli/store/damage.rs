//! A store that is damaged, locked, read-only or from an earlier release.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;
use rusqlite::Connection;

use super::{savings, stored};
use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes};

/// Written by release 0.1.0: two logs from [`depot_log`], and one retrieval.
const VERSION_1: &[u8] = include_bytes!("../../fixtures/store-1.db");
const SHORT: &str = "ad51d45fc3f8";
const LONG: &str = "28e7737901f5";

fn depot_log(lines: usize) -> String {
    let line = |n| {
        format!("2031-03-09T02:00:0{}Z INFO parcel left depot={} in good order\n", n % 10, n % 5)
    };
    (0..lines).map(line).collect::<String>() + "2031-03-09T02:01:00Z FATAL disk full\n"
}

/// A sandbox whose store is a file of these bytes, with nothing beside it.
fn with_store(bytes: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("state")).unwrap();
    fs::write(sandbox.store(), bytes).unwrap();
    sandbox
}

fn sql(sandbox: &Sandbox, statements: &str) -> Connection {
    let connection = Connection::open(sandbox.store()).unwrap();
    connection.execute_batch(statements).unwrap();
    connection
}

/// The store's bytes, with its log folded in.
fn settled(sandbox: &Sandbox) -> Vec<u8> {
    drop(sql(sandbox, "PRAGMA wal_checkpoint(TRUNCATE)"));
    fs::read(sandbox.store()).unwrap()
}

#[test]
fn a_store_of_version_1_is_read_under_a_lock_and_then_upgraded() {
    let sandbox = with_store(VERSION_1);
    let writer = sql(&sandbox, "BEGIN IMMEDIATE");
    let version = || writer.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0));
    assert_eq!(sandbox.text(&["retrieve", SHORT], ""), depot_log(400));
    assert_eq!(savings(&sandbox, &[])["tokens_saved"], 560_803);
    writer.execute_batch("ROLLBACK").unwrap();
    assert_eq!(version(), Ok(1));

    let last = sandbox.text(&["retrieve", LONG, "--lines", "24001"], "");
    assert_eq!(last, "2031-03-09T02:01:00Z FATAL disk full\n");
    assert_eq!(version(), Ok(3));
    assert_eq!(stored(&sandbox, depot_log(400)), SHORT);
    assert!(sandbox.text(&["retrieve", LONG], "") == depot_log(24_000));
    let totals = savings(&sandbox, &[]);
    assert_eq!([&totals["calls"], &totals["retrievals"]], [3, 3]);
}

#[test]
fn a_store_of_version_2_is_read_under_a_lock_and_then_upgraded() {
    let sandbox = with_store(include_bytes!("../../fixtures/store-2.db"));
    let writer = sql(&sandbox, "BEGIN IMMEDIATE");
    let version = || writer.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0));
    assert_shows(&sandbox.text(&["list"], ""), [SHORT, "as sent"]);
    assert_eq!(savings(&sandbox, &[])["calls"], 2);
    writer.execute_batch("ROLLBACK").unwrap();
    assert_eq!(version(), Ok(2));
    assert_eq!(sandbox.text(&["retrieve", SHORT], ""), depot_log(400));
    assert_eq!(version(), Ok(3));
    assert_eq!(savings(&sandbox, &[])["calls"], 2);
}

#[test]
fn no_changed_byte_or_zeroed_page_gives_wrong_bytes_or_a_dangling_marker() {
    let (fresh, log) = (Sandbox::new(), depot_log(400));
    stored(&fresh, &log);
    let mut rng = fastrand::Rng::with_seed(1);
    for whole in [&settled(&fresh), VERSION_1] {
        let zeroed = (0..whole.len().min(13 * 4096)).step_by(4096).map(|page| {
            let mut bytes = whole.to_vec();
            bytes[page..page + 4096].fill(0);
            bytes
        });
        // Most of a page is empty. The version and the application's id are spared, as others
        // mean a newer release or another program's file.
        let used: Vec<_> = (72..whole.len().min(13 * 4096)).filter(|&at| whole[at] != 0).collect();
        let changed = (0..30).map(|_| {
            let mut bytes = whole.to_vec();
            bytes[used[rng.usize(..used.len())]] ^= 1 << rng.u8(..8);
            bytes
        });
        // Without its first page, a copy of a store cannot be told from any other file.
        for (case, bytes) in zeroed.skip(1).chain(changed).enumerate() {
            let sandbox = with_store(&bytes);
            let read = sandbox.command(&["retrieve", SHORT]).output().unwrap();
            assert!(!read.status.success() || read.stdout == log.as_bytes(), "case {case}");
            let run = sandbox.command(&[]).write_stdin(&*log).output().unwrap();
            let output = String::from_utf8_lossy(&run.stdout);
            let [hash] = hashes(&output)[..] else { panic!("case {case}: {run:?}") };
            assert!(sandbox.text(&["retrieve", hash], "") == log, "case {case}");
        }
    }
}

#[test]
fn a_part_of_a_long_original_is_verified_too_and_filtering_it_again_mends_it() {
    let (sandbox, log) = (Sandbox::new(), depot_log(24_000));
    for harm in [
        "UPDATE chunks SET lines_before = lines_before + 1 WHERE seq = 1",
        "UPDATE chunks SET data = (SELECT data FROM chunks WHERE seq = 0) WHERE seq = 1",
        "UPDATE originals SET chunks = 1",
        "DELETE FROM chunks WHERE seq = 1",
    ] {
        assert_eq!(stored(&sandbox, &log), LONG);
        assert!(sandbox.text(&["retrieve", LONG], "") == log);
        sql(&sandbox, harm);
        let read = sandbox.command(&["retrieve", LONG, "--lines", "24000"]).assert().code(2);
        read.stdout("").stderr(contains("damaged: run the command again"));
    }
}

#[test]
fn a_truncated_or_overwritten_store_is_set_aside_and_said_so_once() {
    let harms: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(6000),
        |bytes| bytes.truncate(40),
        |bytes| bytes[..100].fill(0xff),
        |bytes| bytes[..4096].fill(0),
    ];
    for harm in harms {
        let (sandbox, log) = (Sandbox::new(), request_log(1, 400));
        stored(&sandbox, &log);
        let mut bytes = settled(&sandbox);
        harm(&mut bytes);
        fs::write(sandbox.store(), &bytes).unwrap();
        sandbox.command(&["savings"]).assert().code(2).stderr(contains("`headroom gc` starts"));
        let filter =
            || sandbox.command(&[]).write_stdin(&*log).assert().stdout(contains("retrieve"));
        filter().stderr(contains("the store was damaged, so a new one is started"));
        filter().stderr("");
        assert!(fs::read(sandbox.path("state/store.db-damaged")).unwrap() == bytes);
        assert_shows(&sandbox.text(&["forget", "--all"], ""), ["Deleted the damaged store"]);
        assert!(!sandbox.path("state/store.db-damaged").exists());
    }
}

#[test]
fn gc_sets_a_damaged_store_aside_and_its_sound_originals_still_come_back() {
    let sandbox = with_store(VERSION_1);
    let page = "SELECT rootpage FROM sqlite_schema WHERE name = 'ledger'";
    let page: usize = sql(&sandbox, "").query_row(page, [], |row| row.get(0)).unwrap();
    let mut bytes = VERSION_1.to_vec();
    bytes[(page - 1) * 4096..page * 4096].fill(0);
    fs::write(sandbox.store(), bytes).unwrap();
    sandbox.command(&["gc"]).assert().success().stderr(contains("a new one is started"));
    assert_eq!(sandbox.text(&["retrieve", SHORT], ""), depot_log(400));
    assert_eq!(savings(&sandbox, &[])["retrievals"], 1);
    sandbox.text(&["forget", SHORT], "");
    sandbox.command(&["retrieve", SHORT]).assert().code(2).stderr(contains("unknown hash"));
}

#[test]
fn a_file_that_was_never_the_store_stays_where_it_is() {
    let other = Sandbox::new();
    fs::create_dir(other.path("state")).unwrap();
    sql(&other, "CREATE TABLE recipes (name); INSERT INTO recipes VALUES ('soup')");
    let database = settled(&other);
    // Another program's file may well hold a copy of ours.
    let archive = [b"archive\0", VERSION_1].concat();
    for bytes in [b"notes ".repeat(999), database[..5000].to_vec(), database, archive] {
        let sandbox = with_store(&bytes);
        let run = sandbox.command(&[]).write_stdin(request_log(2, 400)).assert().success();
        run.stderr(contains("nothing was omitted"));
        sandbox.command(&["gc"]).assert().code(2).stderr(contains("--store"));
        sandbox.command(&["forget", "--all"]).assert().code(2);
        assert!(fs::read(sandbox.store()).unwrap() == bytes);
        assert_eq!(fs::read_dir(sandbox.path("state")).unwrap().count(), 1);
    }
}

#[test]
fn forget_does_not_claim_an_erasure_that_a_reader_holds_up() {
    let sandbox = Sandbox::new();
    let hash = stored(&sandbox, request_log(3, 400) + "FATAL password hunter2secret\n");
    let reader = sql(&sandbox, "BEGIN; SELECT count(*) FROM chunks");
    sandbox.command(&["forget", &hash]).assert().code(2).stdout("").stderr(contains("headroom gc"));
    reader.execute_batch("COMMIT").unwrap();
    sandbox.text(&["gc"], "");
    assert!(!super::is_on_disk(&sandbox, "hunter2secret"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_cannot_be_written_still_gives_its_originals() {
    for gone in [&[][..], &["-shm"], &["-shm", "-wal"]] {
        let (sandbox, log) = (Sandbox::new(), request_log(4, 400));
        let hash = stored(&sandbox, &log);
        if gone.contains(&"-wal") {
            settled(&sandbox);
        }
        for suffix in gone {
            let _ = fs::remove_file(sandbox.path(&format!("state/store.db{suffix}")));
        }
        let set_mode = |path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode));
        for file in fs::read_dir(sandbox.path("state")).unwrap() {
            set_mode(file.unwrap().path(), 0o400).unwrap();
        }
        set_mode(sandbox.path("state"), 0o500).unwrap();
        // Root ignores modes, unless it gives up that power.
        let is_root = rustix::process::geteuid().is_root();
        let mut retrieve = sandbox.program(if is_root { "setpriv" } else { "env" });
        retrieve.args(is_root.then_some("--bounding-set=-dac_override"));
        let read = retrieve.args([BIN, "retrieve", &hash]).output().unwrap();
        assert!(
            read.stdout == log.as_bytes(),
            "{gone:?}: {}",
            String::from_utf8_lossy(&read.stderr)
        );
        assert!(gone.is_empty() || !sandbox.path("state/store.db-shm").exists());
        set_mode(sandbox.path("state"), 0o700).unwrap();
    }
}

#[test]
fn a_file_size_limit_costs_no_output() {
    let sandbox = Sandbox::new();
    let script = "ulimit -f 1; \"$0\" run -- echo hi";
    let run = sandbox.program("sh").args(["-c", script, BIN]).output().unwrap();
    assert_eq!((run.status.code(), &*run.stdout), (Some(0), &b"hi\n"[..]));
}

#[test]
fn an_empty_file_that_becomes_the_store_is_made_private() {
    let sandbox = with_store(b"");
    fs::set_permissions(sandbox.store(), PermissionsExt::from_mode(0o644)).unwrap();
    stored(&sandbox, request_log(1, 400));
    for file in fs::read_dir(sandbox.path("state")).unwrap().flatten() {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
}

/// The disk is a small file system in a mount namespace of the test's own. Some systems allow none.
#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_gc_and_forget_all_still_free_room() {
    let sandbox = Sandbox::new();
    let on_small_disk = |script: &str| {
        let script = format!("set -e; mount -t tmpfs -o size=3m none state; {script}");
        sandbox.program("unshare").args(["-rm", "sh", "-c", &script, BIN]).output()
    };
    fs::create_dir(sandbox.path("state")).unwrap();
    if !on_small_disk("true").is_ok_and(|run| run.status.success()) {
        return eprintln!("skipped: no file system can be mounted here");
    }
    // A store of 2 MB that is all past its time, with its last writes still in the log.
    let old = Sandbox::new();
    let blobs = "INSERT INTO chunks SELECT id, 1, 0, randomblob(500000), 0 FROM originals";
    for seed in 0..4 {
        stored(&old, request_log(seed, 400));
    }
    drop(sql(&old, &format!("{blobs}; UPDATE originals SET used = 0")));
    fs::write(sandbox.path("old.db"), settled(&old)).unwrap();
    fs::write(sandbox.path("new.log"), request_log(9, 2000)).unwrap();
    let (write, fill) = ("\"$0\" new.log >/dev/null", "cat /dev/zero >state/other || true");
    let prove = "head -c 1000000 /dev/zero >state/proof; \"$0\" new.log";
    for (before, upkeep, said) in [
        (write, "gc", "Pruned 4 originals"),
        (write, "forget --all", "Erased 5 originals"),
        // With no write there is no spare file, as in a store of an earlier release.
        ("true", "forget --all", "Erased 4 originals"),
    ] {
        let script =
            format!("cp old.db state/store.db; {before}; {fill}; \"$0\" {upkeep}; {prove}");
        let run = on_small_disk(&script).unwrap();
        assert!(run.status.success(), "{upkeep}: {run:?}");
        assert_shows(&String::from_utf8_lossy(&run.stdout), [said, "headroom retrieve"]);
    }
}
