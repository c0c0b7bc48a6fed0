//! Command output as a tree of blocks: what counts as content, and what is said once.

use insta::assert_snapshot;

use crate::build::{cargo_passes, fold, name, repeated};
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

/// Everything that the reader can have without a retrieval.
fn readable(args: &[&str], run: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.text(&["expand"], sandbox.text(args, run))
}

#[test]
fn a_list_is_content() {
    let changed = repeated(400, |at| format!("\tmodified:   src/{0}/{0}.rs", name(at)));
    let status =
        format!("On branch main\nChanges not staged:\n{changed}\tdeleted:    src/old.rs\n");
    assert_shows(&readable(&[], &status), (0..400).map(|at| format!("/{}.rs", name(at))));
    let tests = repeated(200, |at| format!("tests/test_io.py::test_{}", name(at)));
    let collected = tests + "\n200 tests collected in 0.31s\n";
    assert_shows(&readable(&[], &collected), (0..200).map(|at| format!("test_{}", name(at))));
}

#[test]
fn a_listing_with_times_is_not_a_log() {
    let entry = |at: usize| {
        format!("2031-03-09 02:{:02}:00 {:8} backups/{}.tar", at % 60, at * 977, name(at))
    };
    assert_shows(
        &readable(&[], &repeated(600, entry)),
        (0..600).map(|at| format!("/{}.tar", name(at))),
    );
}

#[test]
fn what_a_test_printed_is_not_counted_as_passing() {
    let run = repeated(90, |at| match at % 30 {
        4 => format!("tests/test_tax.py::test_{} rate={at}\nPASSED", name(at)),
        _ => format!("tests/test_tax.py::test_{} PASSED", name(at)),
    });
    assert_snapshot!(fold(&[], &(run + "===== 90 passed in 0.20s =====\n")));
}

#[test]
fn a_scripts_own_findings_are_not_noise() {
    let said = repeated(12, |at| {
        format!("✓ the rate for {} is still {at} per cent after rounding", name(at))
    });
    assert_eq!(readable(&[], &said), said);
}

#[test]
fn noise_folds_only_for_two_hundred_tokens_and_colours_always_go() {
    let run = |count| cargo_passes(count) + &format!("test result: ok. {count} passed; 0 failed\n");
    assert_eq!(readable(&[], &run(25)), run(25));
    assert_shows(&fold(&[], &run(90)), ["90 passing", "90 passed"]);
    let coloured = "\x1b[1;31merror\x1b[0m: no such target\n";
    assert_eq!(Sandbox::new().text(&[], coloured), "error: no such target\n");
}

#[test]
fn the_many_in_any_language_are_named_as_far_as_there_is_room_and_every_exception_stays() {
    let list = |count| {
        repeated(count, |at| {
            let state = if at % 170 == 99 { "geändert" } else { "unverändert" };
            format!("dienst/{}-{} {state}", name(at), name(at / 1000))
        })
    };
    assert_eq!(readable(&[], &list(500)), list(500));
    let output = Sandbox::new().text(&[], list(4000));
    assert_shows(&output, list(4000).lines().filter(|line| line.ends_with(" geändert")));
    assert_shows(&output, [&name(300), "169 more with \"… unverändert\""]);
    assert!(tokens(&output) < 6500, "{output}");
}

#[test]
fn an_exception_stays_under_its_own_heading() {
    let run = repeated(40, |task| {
        let hosts = repeated(15, |host| match (task, host) {
            (22, 6) => "changed: [web6]".to_owned(),
            _ => format!("ok: [web{host}]"),
        });
        format!("TASK [{}] {}\n{hosts}", name(task), "*".repeat(50))
    });
    assert_snapshot!(fold(&[], &run));
}

#[test]
fn a_field_of_many_records_is_no_majority() {
    let listing = repeated(70, |part| {
        let needs = repeated(3 + part % 11, |nth| format!("  Needs: {}", name(part * 13 + nth)));
        let breaks = repeated(1 + part % 3, |nth| format!("  Breaks: {}", name(part * 7 + nth)));
        let rare = if part % 9 == 0 { "  Suggests: docs\n" } else { "" };
        format!("{}\n{needs}{rare}{}", name(part), breaks.trim_end())
    });
    assert!(tokens(&listing) > 3000);
    assert_eq!(readable(&[], &listing), listing);
}

#[test]
fn two_common_states_are_not_each_others_exceptions() {
    let steps = |verb: &str| {
        repeated(300, |at| {
            format!(
                "{verb} {} {} {}",
                name(at),
                at * 7919 % 1000,
                if at % 60 == 7 { "in" } else { "on" }
            )
        })
    };
    let plan = steps("Place") + &steps("Wire");
    assert_eq!(readable(&[], &plan), plan);
}

#[test]
fn findings_with_places_are_no_majority() {
    let findings = repeated(400, |at| {
        let advice = if at % 50 == 9 { "colour ==> color" } else { "teh ==> the" };
        format!("docs/{}.md:{}: {advice}", name(at / 4), 3 + at * 7)
    });
    let run = findings + "make: *** [Makefile:9: spell] Error 65\n";
    assert_eq!(readable(&[], &run), run);
}

#[test]
fn a_list_of_dates_that_are_days_apart_is_not_a_log() {
    let list = repeated(200, |at| {
        format!(
            "{} expires {}-{:02}-11 09:37:{:02}Z for good",
            name(at),
            2030 + at % 17,
            1 + at % 12,
            at % 60
        )
    });
    assert_eq!(readable(&[], &list), list);
    // Here no line opens with a name, so only the dates tell.
    let list: String = list.lines().map(|line| format!("key {line}\n")).collect();
    assert_eq!(readable(&[], &list), list);
}

#[test]
fn a_list_of_named_things_with_times_is_not_a_log() {
    let time = |at: usize| format!("2031-03-09T{:02}:{:02}:07Z", at / 60, at % 60);
    for list in [
        repeated(300, |at| format!("{} origin/{} by ann", time(at), name(at))),
        repeated(300, |at| {
            format!("{}@example.com seen={} mfa={}", name(at), time(at), at % 9 > 0)
        }),
        repeated(300, |at| format!("done\t{}\t{}\t{}", name(at), at * 37, time(at))),
    ] {
        assert_shows(&readable(&[], &list), (0..300).map(name));
    }
}

#[test]
fn a_dry_run_keeps_its_list_and_a_majority_its_slowest() {
    let would =
        |from: usize| repeated(250, |at| format!("Would reformat: src/{}.py", name(from + at)));
    let run = would(0) + "error: Failed to parse src/a.py:1:4\n" + &would(250);
    assert_eq!(readable(&[], &run), run);
    let timings = repeated(500, |at| format!("GET /{} took {}ms", name(at), 1 + at * 37 % 500));
    assert_shows(&readable(&[], &timings), ["took 500ms"]);
}

#[test]
fn a_short_history_in_which_nothing_repeats_stays_whole() {
    let history = repeated(160, |at| {
        let subject =
            (0..3 + at % 6).map(|word| name(at * 7 + word * 131)).collect::<Vec<_>>().join(" ");
        format!(
            "2031-03-09 02:{:02}:{:02} +0000 {:07x} {subject}",
            at / 3,
            at % 3 * 20,
            0x100_0000 + at * 999_983
        )
    });
    assert_eq!(readable(&[], &history), history);
}

#[test]
fn records_with_dated_fields_are_not_a_log() {
    let records = repeated(150, |at| {
        let time = |day: usize| format!("2031-03-{day:02} 02:{:02}:{:02} +0000", at % 60, at % 47);
        let (name, size) = (name(at), at * at * 31 % 9973);
        format!("Name: {name}\nSize: {size}\nCreated: {}\nChanged: {}", time(1), time(2 + at % 9))
    });
    assert_eq!(readable(&[], &records), records);
}

#[test]
fn like_entries_are_said_once_and_an_odd_value_is_not_among_them() {
    let plan = repeated(80, |at| {
        let days = if at == 57 { 1 } else { 30 };
        format!(
            "  # queue.{0} will be updated in place\n  ~ resource \"queue\" \"{0}\" {{\n      \
             ~ retention_in_days = 7 -> {days}\n        # (12 unchanged attributes hidden)\n    }}\n",
            name(at)
        )
    });
    let output = Sandbox::new().text(&[], &plan);
    assert_shows(&output, (0..80).map(|at| format!("queue.{}", name(at))));
    assert_shows(&output, [format!("\"{}\" {{\n      ~ retention_in_days = 7 -> 1\n", name(57))]);
    assert!(tokens(&output) * 4 < tokens(&plan), "{output}");
}

#[test]
fn like_threads_are_said_once_with_their_count() {
    let worker = |at: usize| {
        format!(
            "goroutine {at} [chan receive]:\nshop/queue.(*Pool).work(0xc000{at}a0)\n\t/src/shop/pool.go:77 +0x8e\n"
        )
    };
    let stuck = "goroutine 7 [sync.Mutex.Lock]:\nshop/queue.TestDrain(0xc0001a40)\n\t/src/shop/pool_test.go:58 +0x1f\n";
    let dump = format!(
        "panic: test timed out\n\n{}{stuck}\nFAIL\tshop/queue\t30.0s\n",
        repeated(120, |at| worker(100 + at))
    );
    assert_snapshot!(fold(&[], &dump));
}

fn failures(count: usize) -> String {
    let reports = repeated(count, |at| {
        let source = repeated(7, |line| {
            format!("    {:4}| {}(basket, {}.total)", 9 * at + line, name(at + line), name(line))
        });
        format!(
            " FAIL  cart.test.ts > {0}\nAssertionError: the {0} {1} is not what was ordered\n \
             ❯ cart.test.ts:{2}:7\n{source}",
            name(at),
            ["total", "line item", "sales tax due"][at % 3].repeat(1 + at % 5),
            9 * at + 3,
        )
    });
    format!("{reports}      Tests  {count} failed | 3 passed\n")
}

#[test]
fn every_failure_keeps_its_core_before_any_gets_source() {
    let output = fold(&["-b", "2500"], &failures(40));
    assert_shows(&output, (0..40).flat_map(|at| [name(at), format!(":{}:7", 9 * at + 3)]));
    // Source comes whole or not at all.
    assert_eq!(output.matches("(basket,").count() % 7, 0, "{output}");
}

#[test]
fn the_same_error_under_other_headings_stays_under_each() {
    let run = repeated(30, |package| {
        let compiled =
            repeated(20, |at| format!("compiled {}.ts in {at}ms", name(20 * package + at)));
        let error =
            "src/index.ts(3,10): error TS2305: Module 'core' has no exported member 'Rate'.\n";
        format!(
            "> {}@1.0.0 build\n> tsc\n\n{compiled}{}",
            name(package),
            if package % 10 == 4 { error } else { "" }
        )
    });
    let output = Sandbox::new().text(&[], &run);
    let said: Vec<&str> =
        output.lines().filter(|line| line.contains("@1.0.0") || line.contains("TS2305")).collect();
    let failed: Vec<&str> =
        said.windows(2).filter(|pair| pair[1].contains("TS2305")).map(|pair| pair[0]).collect();
    assert_eq!(failed, [4, 14, 24].map(|at| format!("> {}@1.0.0 build", name(at))), "{output}");
    assert!(tokens(&output) < 600, "{output}");
}

#[test]
fn a_tree_is_cut_by_depth_and_a_column_of_numbers_keeps_its_extremes() {
    let tree = repeated(30, |top| {
        let leaves = repeated(20, |leaf| format!("│ ├── lib-{}@2.{leaf}.0", name(20 * top + leaf)));
        format!("├─┬ app-{}@1.0.0\n{}", name(top), leaves.trim_end())
    });
    let sandbox = Sandbox::new();
    assert_shows(
        &sandbox.text(&["-b", "900"], tree),
        (0..30).map(|top| format!("app-{}@", name(top))),
    );
    let sizes = repeated(900, |at| {
        format!("{}\t/srv/{}", if at == 611 { 987_654 } else { at * 37 % 900 }, name(at))
    });
    assert_shows(&sandbox.text(&["-b", "300"], sizes), ["987654"]);
}

#[test]
fn a_lone_trace_loses_only_library_frames_and_never_a_tests() {
    let frame = |path: &str, at: usize| {
        format!("  File \"{path}\", line {at}, in {}\n    return {}(job)", name(at), name(at + 1))
    };
    let library = repeated(12, |at| frame("/venv/lib/python3.12/site-packages/flow/core.py", at));
    let test = frame("/venv/lib/python3.12/site-packages/flow/tests/test_core.py", 40);
    let trace = format!(
        "Traceback (most recent call last):\n{}\n{library}{test}\n{library}KeyError: 'tenant'\n",
        frame("app/main.py", 30)
    );
    assert_snapshot!(fold(&[], &trace));
}

#[test]
fn a_recursion_keeps_its_ends() {
    let frames = repeated(400, |at| {
        format!("#{:<3} 0x5555518e in walk (depth={}) at tree.c:9", at + 1, 400 - at)
    });
    let trace = format!(
        "#0   0x55555149 in visit (n=0x0) at tree.c:5\n{frames}#401 0x555551b0 in main () at tree.c:14\n"
    );
    assert_shows(
        &fold(&[], &trace),
        ["tree.c:5", "depth=400", "frames like the one above", "depth=1)", "tree.c:14"],
    );
}

#[test]
fn any_depth_of_indentation_is_read() {
    let run = repeated(3000, |at| format!("{}step {}", " ".repeat(at), name(at)));
    let output = Sandbox::new().text(&["--format", "build", "-b", "500"], run);
    assert!(hashes(&output).len() == 1 && tokens(&output) <= 500, "{output}");
}

#[test]
fn a_list_of_tests_says_each_suites_name_once() {
    let list = repeated(120, |at| {
        let suite =
            format!("when the {} is paid in parts > for a {} order", name(at / 12), name(at / 4));
        format!("tests/{}.test.ts > {suite} > keeps the {} as it was", name(at / 40), name(at))
    });
    assert!(tokens(&Sandbox::new().lossless("text", &list)) * 2 < tokens(&list));
}

#[test]
fn deduplicated_entries_are_the_first_of_a_tree_to_go() {
    let tree = repeated(20, |top| {
        let leaves = repeated(12, |leaf| match leaf {
            ..10 => format!("│ ├── lib-{}@2.0.0 deduped", name(leaf)),
            _ => format!("│ ├── own-{}@2.0.0", name(20 * top + leaf)),
        });
        format!("├─┬ app-{}@1.0.0\n{}", name(top), leaves.trim_end())
    });
    let output = Sandbox::new().text(&["-b", "1400"], format!("shop@1.0.0 /srv/shop\n{tree}"));
    assert_shows(&output, (0..20).map(|top| format!("own-{}@", name(20 * top + 11))));
}

#[test]
fn the_line_under_each_result_goes_with_it() {
    let results = repeated(80, |at| format!("{:70}| PASS |\n{}", name(at), "-".repeat(78)));
    assert!(tokens(&fold(&[], &(results + "80 tests, 80 passed, 0 failed\n"))) < 100);
}

#[test]
fn the_values_that_differ_in_a_dump_are_part_of_a_failures_core() {
    let fields = |from: usize| repeated(15, |at| format!("        {}: {at},", name(from + at)));
    let reports = repeated(12, |at| {
        format!(
            "not ok {at} - {}\n    error: not deep-equal\n{}    +   zip: 6900{at}\n{}",
            name(at),
            fields(30 * at),
            fields(30 * at + 15)
        )
    });
    let output = fold(&["-b", "900"], &(reports + "# tests 12\n# fail 12\n"));
    assert_shows(&output, (0..12).map(|at| format!("zip: 6900{at}")));
}

#[test]
fn findings_under_their_files_keep_their_places_and_name_a_long_folder_once() {
    let file = |file: usize| {
        let findings = repeated(40, |at| {
            format!("  {}:1  ✖  Expected an empty line before the rule", 3 * at + 1)
        });
        format!("/home/ann/work/shop/css/{}.css\n{findings}", name(file))
    };
    let output = fold(&[], &repeated(20, file));
    assert_shows(&output, (1..20).map(|at| format!(" {}.css:1:1 :4:1", name(at))));
    assert_eq!(output.matches("/home/ann").count(), 2, "{output}");
}

#[test]
fn what_a_test_prints_before_it_fails_is_its_message() {
    let run = repeated(300, |at| {
        let start = format!("[ RUN      ] Cart.{}\n", name(at));
        match at {
            40 => {
                start
                    + "The totals are not the same.\nPassed in:\n  12\n[  FAILED  ] Cart.banuba (0 ms)"
            }
            _ => {
                format!("{start}opened {}.db\n[       OK ] Cart.{} (0 ms)", name(at * 7), name(at))
            }
        }
    });
    let output = fold(&["-b", "150"], &run);
    assert_shows(
        &output,
        ["Cart.banuba\nThe totals are not the same.\nPassed in:\n  12\n[  FAILED"],
    );
}

#[test]
fn a_piece_of_a_record_is_not_said_once_away_from_the_rest_of_it() {
    let run = repeated(40, |at| {
        let result =
            if at % 9 == 4 { "It was rejected at" } else { "It was applied with no fuzz at" };
        let rule = "-".repeat(20);
        format!(
            "{rule}\n|{0} {1}\n{rule}\nLooking at the file {0}\n{result} line 1.",
            name(at),
            name(at * 7)
        )
    });
    assert_eq!(readable(&[], &run), run);
}

#[test]
fn a_long_section_of_a_reference_is_not_counted() {
    let intro = repeated(300, |at| format!("{} is {}", name(at), name(at * 7)));
    let events = repeated(3000, |at| {
        let sort = if at % 500 == 9 { "hardware" } else { "tracepoint" };
        format!("  {}:{} {sort}", name(at / 100), name(at))
    });
    assert!(hashes(&Sandbox::new().text(&[], intro + &events)).is_empty());
}
