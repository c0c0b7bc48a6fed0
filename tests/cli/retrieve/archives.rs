//! `--decompress`, and what is said about a FILE that cannot be read as it is.

use std::io::Write;

use predicates::boolean::PredicateBooleanExt;
use predicates::str::contains;

use crate::inputs::request_log;
use crate::sandbox::{Sandbox, hashes};

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

#[test]
fn archives_read_as_their_content_even_when_joined() {
    let (sandbox, first, second) = (Sandbox::new(), request_log(1, 400), request_log(2, 400));
    let wanted = sandbox.text(&[], format!("{first}{second}"));
    for pack in [gzip, zstd, |text: &str| text.into()] {
        assert_eq!(sandbox.text(&["-z"], [pack(&first), pack(&second)].concat()), wanted);
    }
    assert_eq!(sandbox.text(&["-z"], ""), "");
}

#[test]
fn a_cut_off_archive_gives_what_it_held() {
    let (sandbox, log) = (Sandbox::new(), request_log(1, 6000));
    for pack in [gzip, zstd] {
        let packed = pack(&log);
        let run = sandbox.command(&["-z"]).write_stdin(&packed[..packed.len() * 3 / 4]).assert();
        let run = run.success().stderr(contains("is cut off"));
        let output = String::from_utf8_lossy(&run.get_output().stdout);
        let held = sandbox.text(&["retrieve", hashes(&output)[0]], "");
        assert!(log.starts_with(&held) && held.len() > log.len() / 2);
    }
}

#[test]
fn a_damaged_archive_is_a_failure() {
    let mut packed = gzip("one line\n");
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    let run = Sandbox::new().command(&["-z"]).write_stdin(packed).assert();
    run.code(2).stdout("one line\n").stderr(contains("is damaged"));
}

#[test]
fn without_the_flag_a_named_archive_passes_with_a_hint() {
    let (sandbox, packed) = (Sandbox::new(), gzip(&request_log(1, 400)));
    std::fs::write(sandbox.path("api.log.gz"), &packed).unwrap();
    sandbox.command(&["api.log.gz"]).assert().success().stdout(packed).stderr(contains("-z"));
}

#[test]
fn a_missing_file_that_resembles_a_subcommand_suggests_it() {
    let sandbox = Sandbox::new();
    for (typed, meant) in [("stats", "savings"), ("saving", "savings"), ("Retreive", "retrieve")] {
        let hint = format!("did you mean `headroom {meant}`?");
        sandbox.command(&[typed]).assert().code(2).stderr(contains(&hint));
        sandbox.command(&[typed, "--since", "7d"]).assert().code(2).stderr(contains(hint));
    }
    sandbox.command(&["0123456789ab"]).assert().stderr(contains("headroom retrieve 0123456789ab"));
    sandbox.command(&["savings", "--nope"]).assert().stderr(contains("did you mean `head").not());
    for file in ["notes", "run.c", "go"] {
        let run = sandbox.command(&[file]).assert().code(2);
        assert!(!String::from_utf8_lossy(&run.get_output().stderr).contains("did you mean"));
    }
    std::fs::write(sandbox.path("stats"), "a file\n").unwrap();
    assert_eq!(sandbox.text(&["stats"], ""), "a file\n");
}
