//! File reads in a conversation: copies of earlier reads, and columns of line numbers.

use regex::Regex;
use serde_json::json;

use super::talk::{Talk, code, numbered, results};
use crate::sandbox::{Sandbox, assert_shows, hashes};

#[test]
fn a_reread_shows_its_changes_and_names_where_the_rest_is() {
    let (sandbox, old) = (Sandbox::new(), code(1, 30));
    let new = numbered(&old.replace("\treturn x + 1015\n", "\tx++\n\treturn x\n"));
    let mut talk = Talk::new();
    let results =
        talk.read("/src/a.go", &numbered(&old)).read("/src/a.go", &new).results(&sandbox, &[]);
    assert_eq!(sandbox.text(&["retrieve", hashes(&results[1])[0]], ""), new);
    insta::assert_snapshot!(results[1]);
    insta::assert_snapshot!(results[0].split_inclusive('\n').take(13).collect::<String>());
}

#[test]
fn exact_reads_stay_byte_for_byte_and_no_budget_cuts_a_read() {
    let read = format!("Chunk ID: 1\nOutput:\n{}", numbered(&code(1, 30)));
    let mut talk = Talk::new();
    talk.read("a.go", &read).read("a.go", &read);
    for flags in [&["--exact-reads"][..], &["--rereads", "--exact-reads"], &["--lossless"]] {
        assert_eq!(talk.results(&Sandbox::new(), flags), [read.as_str(); 2]);
    }
    assert_eq!(talk.results(&Sandbox::new(), &["-b100"]), talk.results(&Sandbox::new(), &[]));
}

#[test]
fn only_exact_copies_fold() {
    let old = code(1, 30);
    for new in [old.replace('\n', "\r\n"), old.replace('\t', "    "), old.replace("{\n", "{ \n")] {
        let mut talk = Talk::new();
        talk.run("cat a.go", &old).run("cat a.go", &new);
        assert_eq!(talk.results(&Sandbox::new(), &[]), [old.as_str(), &new]);
    }
    let mut talk = Talk::new();
    talk.run("cat a.go", &old).run("cat a.go", &old);
    assert_shows(&talk.results(&Sandbox::new(), &["--keep", "1015"])[1], ["[… ", "x + 1015"]);
}

#[test]
fn a_files_own_numbers_stay() {
    let table = numbered(&"Ada\tLovelace\n".repeat(200));
    let padded: String = (1..200).map(|number| format!("{number:6}\tAda\n")).collect();
    let mut talk = Talk::new();
    talk.run("cat people.tsv", &table).run("cat numbered.txt", &padded);
    talk.call("read", json!({"path": "others.tsv"}), &table.replace("Ada", "Bob"));
    assert_eq!(talk.sent(&Sandbox::new(), &[]), talk.body);
    assert_shows(
        &Talk::new().run("nl -ba a", &padded).results(&Sandbox::new(), &[])[0],
        ["\n\tAda\n10\tAda\n"],
    );
}

/// Each result's lines by their numbers, as a reader works them out from it and the earlier ones.
fn as_read(results: &[String]) -> Vec<Vec<(usize, String)>> {
    let gap = Regex::new(r"^\[… \d+ lines exactly as in call (\d+).*, lines (\d+)-(\d+) there\]")
        .unwrap();
    let (mut shown, mut read) = (Vec::<Vec<(usize, String)>>::new(), Vec::new());
    for result in results {
        let (mut own, mut all, mut number) = (Vec::new(), Vec::new(), 0);
        for line in result.split_inclusive('\n').skip(hashes(result).len()) {
            if let Some(gap) = gap.captures(line) {
                let [call, first, last] = gap.extract().1.map(|it| it.parse::<usize>().unwrap());
                for (_, text) in shown[call - 1].iter().filter(|it| (first..=last).contains(&it.0))
                {
                    number += 1;
                    all.push((number, text.clone()));
                }
                continue;
            }
            let (column, text) = line.split_once('\t').unwrap();
            number = column.parse().unwrap_or(number + 1);
            own.push((number, text.to_owned()));
            all.push((number, text.to_owned()));
        }
        shown.push(own);
        read.push(all);
    }
    read
}

#[test]
fn every_line_and_its_number_can_be_worked_out_from_what_is_sent() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut file: Vec<String> = code(1, 60).split_inclusive('\n').map(str::to_owned).collect();
    let (mut talk, mut reads) = (Talk::new(), Vec::new());
    for nth in 0..40 {
        let at = random.usize(..file.len());
        match random.u8(..3) {
            0 => file.insert(at, format!("\t\tedit({nth})\n")),
            1 => file[at] = file[at].replace('\n', "\r\n"),
            _ => drop(file.remove(at)),
        }
        let lines = (1..).zip(file.clone()).skip(random.usize(..100)).take(random.usize(1..200));
        let lines: Vec<(usize, String)> = lines.collect();
        let read: String = lines.iter().map(|(number, line)| format!("{number}\t{line}")).collect();
        talk.call("Read", json!({"file_path": "a.go", "offset": nth}), &read);
        reads.push(lines);
    }
    let results = talk.results(&Sandbox::new(), &[]);
    assert!(results.iter().filter(|result| result.contains("[… ")).count() > 20);
    assert_eq!(as_read(&results), reads);
}

#[test]
fn kept_turns_keep_their_bytes_after_a_signed_compaction_and_the_model_is_told_of_their_gaps() {
    let (sandbox, file, mut talk) = (Sandbox::new(), code(1, 30), Talk::thinking());
    let before = talk.run("cat a.go", &file).run("cat ./a.go", &file).results(&sandbox, &[]);
    assert_shows(&before[1], ["call 1"]);

    let summary = json!({"type": "compaction", "content": "So far", "signature": "s"});
    talk.messages().splice(..3, [json!({"role": "assistant", "content": [summary]})]);
    let told = talk.run("ls", "a.go\n").results(&sandbox, &[]);
    assert_eq!(told[0], before[1]);
    assert_shows(&told[1], ["a.go\n", &format!("headroom retrieve {}", hashes(&before[1])[0])]);
    let later = talk.run("cat a.go", &file).run("head -999 a.go", &file).results(&sandbox, &[]);
    assert_eq!(later, [&*told[0], &told[1], &file, &file]);
}

#[test]
fn nothing_refers_back_where_a_compaction_could_leave_it_no_way_to_the_lines() {
    let (file, mut announced, mut without_shell) = (code(1, 30), Talk::new(), Talk::thinking());
    announced.body["context_management"] = json!({"edits": [{"type": "compact_20260112"}]});
    without_shell.body["tools"] = json!([{"name": "Read"}]);
    for mut talk in [announced, without_shell] {
        let sent = talk.read("a.go", &file).read("b.go", &file).sent(&Sandbox::new(), &[]);
        assert_eq!(results(&sent), [file.as_str(); 2]);
    }
}

#[test]
fn a_conversation_that_the_last_release_began_keeps_its_bytes() {
    let sandbox = Sandbox::new();
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let fixture = |name: &str| std::fs::read(fixtures.join(name)).unwrap();
    std::fs::create_dir(sandbox.path("state")).unwrap();
    let store = fixture("conversation-2.db.gz");
    let mut store = flate2::read::GzDecoder::new(&store[..]);
    std::io::copy(&mut store, &mut std::fs::File::create(sandbox.store()).unwrap()).unwrap();
    // Memos that are not used expire.
    let connection = rusqlite::Connection::open(sandbox.store()).unwrap();
    connection.execute("UPDATE memos SET used = unixepoch()", []).unwrap();
    let [request, sent] = ["conversation-2.json", "conversation-2-sent.json"].map(fixture);
    assert_eq!(sandbox.bytes(&["messages"], &request), sent);
    assert_ne!(Sandbox::new().bytes(&["messages"], &request), sent);
}
