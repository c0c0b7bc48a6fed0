//! Prose and Markdown, and the query matching that every format shares.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

/// Paragraphs that bear on no question asked here.
fn filler(paragraphs: usize) -> String {
    let things = ["garden", "harbour", "library", "market", "orchard", "station", "workshop"];
    let paragraph = |at: usize| {
        let [a, b, c] = [at, at / 7, at / 49].map(|at| things[at % 7]);
        format!(
            "The {a} opens early, and people walk there from the {b}. \
             Nobody recalls who planned the {c} beside the {a}, though some still ask.\n\n"
        )
    };
    (0..paragraphs).map(paragraph).collect()
}

fn handbook() -> String {
    format!(
        "# Handbook\n\n## The town\n\n{}## Operations\n\n### Replicas\n\n\
         Do not restart a replica while it is catching up, e.g. after Dr. Okafor's nightly\n\
         import. It would begin again from nothing.\n\n\
         ```sh\nreplica status --lag\n\nreplica wait\n```\n\n### Limits\n\n\
         | plan | quota |\n|---|---|\n| free | 10 |\n| team | 500 |\n\n## History\n\n{}",
        filler(40),
        filler(40)
    )
}

/// What a question finds of a passage in the middle of other text.
fn found(passage: &str, question: &str) -> String {
    let text = format!("{0}{passage}\n\n{0}", filler(30));
    let output = Sandbox::new().text(&["--budget", "120", "--query", question], text);
    assert!(tokens(&output) <= 120);
    output
}

#[test]
fn prose_passes_unchanged_unless_asked() {
    for text in [handbook(), filler(300), handbook().replace('\n', "\r\n")] {
        let report = Sandbox::new().report(&[], &text);
        assert_eq!(report["format"], "prose");
        assert_eq!(report["output"], text);
    }
}

#[test]
fn query_gives_whole_sentences_under_their_headings() {
    let input = handbook() + &filler(40);
    assert_snapshot!(Sandbox::new().text(&["--query", "can I restart replicas?"], input));
}

#[test]
fn budget_alone_gives_headings_and_openings() {
    assert_snapshot!(Sandbox::new().text(&["--budget", "200"], handbook()));
}

#[test]
fn sentences_code_blocks_and_tables_are_whole_or_absent() {
    let sandbox = Sandbox::new();
    let wholes = [
        ("restart a", "Do not restart a replica while it is catching up, e.g. after Dr. Okafor's"),
        ("--lag", "```sh\nreplica status --lag\n\nreplica wait\n```"),
        ("| team", "| plan | quota |\n|---|---|\n| free | 10 |\n| team | 500 |"),
    ];
    for budget in (80..260).step_by(20) {
        let args = ["--budget", &budget.to_string(), "--query", "restart lag team"];
        let output = sandbox.text(&args, handbook());
        assert!(tokens(&output) <= budget);
        for (part, whole) in wholes {
            assert_eq!(output.contains(part), output.contains(whole), "{output}");
        }
    }
}

#[test]
fn query_that_matches_nothing_says_so() {
    let output = Sandbox::new().text(&["--query", "zeppelin", "--budget", "300"], handbook());
    assert_shows(&output, ["nothing matches the query", "# Handbook"]);
}

#[test]
fn keep_holds_its_sentence_under_a_budget() {
    let output = Sandbox::new().text(&["--keep", "from nothing", "--budget", "100"], handbook());
    assert_shows(&output, ["It would begin again from nothing."]);
}

#[test]
fn query_matches_word_forms_and_identifiers() {
    for (passage, question) in [
        ("Leases expired on Tuesday.", "when does a lease expire"),
        ("Call parseRetryHeader before sending.", "retry header"),
        ("Call make_archive before sending.", "makeArchive"),
        ("The café closes at noon.", "CAFE"),
    ] {
        assert_shows(&found(passage, question), [passage]);
    }
    let orders: String = (30..60).map(|at| format!("Order ORD-000{at} was sent.\n\n")).collect();
    assert_shows(&found(&orders, "where is ORD-00042?"), ["ORD-00042"]);
}

#[test]
fn query_matches_in_any_script() {
    for (passage, question) in [
        ("备份每天凌晨三点开始。", "备份什么时候开始？"),
        ("バックアップは毎朝三時に始まります。", "バックアップはいつですか"),
        ("Резервные копии создаются ночью.", "когда создаётся резервная копия"),
        ("تبدأ النسخة الاحتياطية في الليل.", "متى تبدأ نسخة احتياطية"),
        ("การสำรองข้อมูลเริ่มตอนกลางคืน", "สำรองข้อมูลเมื่อไร"),
        ("बैकअप रात में शुरू होता है।", "बैकअप कब होता है"),
    ] {
        assert_shows(&found(passage, question), [passage]);
    }
}

#[test]
fn retrieve_answers_another_question() {
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "100"], handbook());
    let answer = sandbox.text(&["retrieve", hashes(&output)[0], "--query", "team quota"], "");
    assert_shows(&answer, ["| team | 500 |"]);
}

#[test]
fn near_identical_chinese_sentences_stay_whole() {
    let sentence = |n| format!("第{n}号包裹在早上离开了仓库，并且在晚上顺利地回到了原来的地方。");
    for each_line in [1, 8] {
        let end = |n| if n % each_line == 0 { "\n" } else { "" };
        let input: String = (1..=400).map(|n| sentence(n) + end(n)).collect();
        let output = Sandbox::new().text(&["-b", "300"], input);
        let kept: Vec<_> = output.lines().filter(|line| !line.starts_with('[')).collect();
        let is_whole = |line: &&str| line.starts_with('第') && line.ends_with('。');
        assert!(!kept.is_empty() && kept.iter().all(is_whole), "{output}");
    }
}

#[test]
fn a_row_of_a_long_table_comes_with_its_header() {
    let rows: String = (0..400).map(|n| format!("| depot{n} | {} |\n", 7 * n)).collect();
    let input = format!("# Depots\n\nThese hold our stock.\n\n| Depot | Crates |\n|-|-|\n{rows}");
    let output = Sandbox::new().text(&["--format", "prose", "-b", "150", "-q", "depot311"], input);
    assert_shows(&output, ["| Depot | Crates |", "| depot311 | 2177 |"]);
}

#[test]
fn a_coloured_failure_stays_in_plain_text() {
    let input = [&filler(40), "\x1b[31mFAILED\x1b[0m to open the ledger\n", &filler(40)].concat();
    let mut rng = fastrand::Rng::with_seed(2);
    // A word of its own on each line, so that the failure is not the only odd one.
    let mut word = || (0..6).map(|_| rng.lowercase()).collect::<String>();
    let input: String = input.lines().map(|line| format!("{line} {}\n", word())).collect();
    let output = Sandbox::new().text(&["--format", "text", "-b", "200"], input);
    assert_shows(&output, ["to open the ledger"]);
}
