//! grep hits, lists of paths and `ls -l`.

use fastrand::Rng;
use insta::assert_snapshot;

use crate::inputs::{joined, request_log};
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

const FILES: [&str; 4] = [
    "services/billing/src/invoice.rs",
    "services/billing/src/refund-policy.rs",
    "services/billing/tests/2031-04-09-replay.rs",
    "services/gateway/src/routes.rs",
];

/// What `grep -rn` prints, with this many hits in each file.
fn hits(each: usize) -> String {
    let hit = |(at, file): (usize, &str)| {
        (1..=each)
            .map(move |n| format!("{file}:{}:        retry(step_{at}_{n})?;\n", 17 * n + at))
            .collect::<String>()
    };
    FILES.into_iter().enumerate().map(hit).collect()
}

fn paths(directories: usize, each: usize) -> String {
    let names = ["index.ts", "client.ts", "read me.md", "schema.graphql", "Makefile"];
    let path = |at: usize| format!("./packages/kit-{}/src/{}\n", at / each, names[at % each]);
    (0..directories * each).map(path).collect()
}

#[test]
fn hits_stand_under_their_file() {
    assert_snapshot!(Sandbox::new().lossless("search", &hits(4)));
}

#[test]
fn context_keeps_its_numbers_and_indents() {
    let stretch = |file: &str, at: usize| {
        format!(
            "{file}-{}-    if late {{\n{file}:{at}:        retry()?;\n{file}-{}-    }}\n",
            at - 1,
            at + 1
        )
    };
    let stretches: Vec<_> =
        FILES[1..3].iter().flat_map(|file| [stretch(file, 9), stretch(file, 40)]).collect();
    assert_snapshot!(Sandbox::new().lossless("search", &stretches.join("--\n")));
}

#[test]
fn hits_need_no_line_numbers() {
    let hit = |at: usize| format!("{}:ratio_{at} = {at}:{at}\n", FILES[at / 6]);
    let output = Sandbox::new().lossless("search", &(0..24).map(hit).collect::<String>());
    assert_eq!(output.matches("routes.rs").count(), 1);
}

#[test]
fn a_date_in_a_path_is_no_line_number() {
    let hit =
        |at: usize| format!("out/2031-04-09/run-{}-a.txt:{}:took {at} tries\n", at / 10, 100 + at);
    let output = Sandbox::new().lossless("search", &(0..40).map(hit).collect::<String>());
    assert_shows(&output, (0..40).map(|at| format!("\n{}:took {at} tries\n", 100 + at)));
}

#[test]
fn warnings_stay_among_the_hits() {
    let warning = "grep: services/keys: Permission denied";
    assert_shows(&Sandbox::new().lossless("search", &format!("{warning}\n{}", hits(6))), [warning]);
}

#[test]
fn windows_paths_and_colours_are_read() {
    let sandbox = Sandbox::new();
    let windows = hits(6).replace("services", "C:/work").replace('/', "\\");
    assert_eq!(sandbox.lossless("search", &windows).matches("invoice.rs").count(), 1);
    let coloured = hits(6).replace("retry", "\x1b[01;31m\x1b[Kretry\x1b[m\x1b[K");
    assert_eq!(sandbox.text(&[], coloured), sandbox.text(&[], hits(6)));
}

#[test]
fn paths_share_a_line_with_their_directory() {
    assert_snapshot!(Sandbox::new().lossless("search", &paths(5, 5)));
}

#[test]
fn a_listing_gives_only_what_differs() {
    let mut listing = String::from("total 96\ndrwxr-xr-x 2 ana staff  4096 Mar  9 14:02 assets\n");
    listing.extend(
        (1..8).map(|n| format!("-rw-r--r-- 1 ana staff {:5} Mar  9 14:02 page {n}.md\n", 731 * n)),
    );
    listing += "-rwx------ 1 root root   212 Jan 30  2029 deploy.sh\n";
    listing += "lrwxrwxrwx 1 ana staff     9 Mar  9 14:02 latest -> page 7.md\n";
    assert_snapshot!(Sandbox::new().lossless("search", &listing));
}

#[test]
fn a_few_hits_pass_unchanged() {
    let few = "src/a.rs:3:let x = 1;\nsrc/a.rs:9:let y = 2;\nsrc/b.rs:1:let z = 3;\n";
    assert_eq!(Sandbox::new().text(&[], few), few);
}

#[test]
fn a_budget_counts_the_hits_of_every_file() {
    let (sandbox, input) = (Sandbox::new(), hits(80));
    let output = sandbox.text(&["--budget", "200"], &input);
    assert!(tokens(&output) <= 200);
    assert_eq!(sandbox.text(&["retrieve", hashes(&output)[0]], ""), input);
    assert_snapshot!(output);
}

#[test]
fn a_query_or_a_pattern_keeps_its_hit_or_path() {
    let sandbox = Sandbox::new();
    for focus in ["--query=step_2_61", "--keep=step_2_61"] {
        assert_shows(&sandbox.text(&["-b", "200", focus], hits(80)), ["1039:", "retry(step_2_61)"]);
    }
    let input = paths(200, 5) + "./packages/kit-199/src/tariff.ts\n";
    assert_shows(
        &sandbox.text(&["-b", "200", "-q", "tariff"], input),
        ["kit-199/src/", "tariff.ts"],
    );
}

#[test]
fn logs_diagnostics_and_tests_are_not_hits() {
    let lines = |line: fn(usize) -> String| joined(&(1..60).map(line).collect::<Vec<_>>());
    let others = [
        request_log(1, 60),
        lines(|n| format!("10:15:{n:02} worker picked up job {n}")),
        lines(|n| format!("Mar  9 10:15:{n:02} edge sshd[{n}]: session opened")),
        lines(|n| format!("server.go:{}: accepted connection {n}", 40 + n % 3)),
        lines(|n| format!("src/part{n}.c:{n}:5: error: unknown type name")),
        lines(|n| format!("tests/test_cart.py::test_total_{n} PASSED")),
        lines(|n| format!("INFO:app.worker:finished job {n}")),
        lines(|n| format!("import lib/part{n}.js")),
        lines(|n| format!("ORD-{},{n},settled", 5000 + n)),
    ];
    let sandbox = Sandbox::new();
    for other in others {
        assert_ne!(sandbox.report(&[], &other)["format"], "search", "{other}");
    }
}

#[test]
fn files_as_people_save_them_read_alike() {
    let sandbox = Sandbox::new();
    sandbox.assert_reads_alike(&[], &hits(6));
    sandbox.assert_reads_alike(&[], &paths(9, 5));
}

#[test]
fn awkward_names_and_lines_come_back() {
    let names =
        ["a.rs", "a-1-b.rs", "12", "#x.md", "a b.txt", "é.py", ".", "--", "x.rs/", "[id].ts"];
    let texts = ["", "-", "--", "12:3", "# note", "\"q\"", "    deep", "\tx", "a.rs:1:b", "語"];
    let (sandbox, mut shortened) = (Sandbox::new(), 0);
    for seed in 0..48 {
        let (mut rng, mut input) = (Rng::with_seed(seed), String::new());
        for file in 0..30 {
            let path =
                format!("workspace/crates/part-{}/{}", file / 6, names[rng.usize(..names.len())]);
            let path = if rng.bool() { path } else { format!("{path}{file}.rs") };
            for line in 1..rng.usize(2..5) {
                let (text, mark) =
                    (texts[rng.usize(..texts.len())], [":", "-"][usize::from(line == 2)]);
                input += &match seed % 4 {
                    0 => format!("{path}{mark}{line}{mark}{text}\n"),
                    1 => format!("{path}{mark}{text}\n"),
                    2 => format!("{path}\n"),
                    _ => format!("-rw-r--r-- {line} ana staff {file} Mar 9 14:02 {text}{file}\n"),
                };
            }
        }
        shortened += usize::from(sandbox.round_trip(&input) != input);
    }
    assert!(shortened >= 36, "only {shortened} took a form");
}

/// What `ls -R` prints into a pipe.
fn recursive_listing() -> String {
    let mut listing = String::from(".:\nMakefile\nREADME.md\nlocale\nread me.txt\nsrc\n\n");
    listing += "./locale:\nde\nes\nfr\nindex.txt\nit\n\n";
    for language in ["de", "es", "fr", "it"] {
        let extra = if language == "it" { "notes.txt\n" } else { "" };
        listing += &format!("./locale/{language}:\nmessages\n{extra}\n");
        listing += &format!("./locale/{language}/messages:\nshop.mo\nshop.po\n\n");
    }
    listing + "./src:\ncart.rs\nempty\nmain.rs\n\n./src/empty:\n"
}

#[test]
fn a_recursive_listing_is_a_tree() {
    assert_snapshot!(Sandbox::new().lossless("search", &recursive_listing()));
}

#[test]
fn a_plain_listing_is_one_line() {
    let names: String = (100..190).map(|n| format!("part_{n}.sql\n")).collect();
    assert_eq!(Sandbox::new().lossless("search", &names).lines().count(), 2);
}

#[test]
fn a_list_with_a_stretch_cut_out_is_still_a_list() {
    let note = "... 812 characters elided ...";
    let sandbox = Sandbox::new();
    for list in [hits(3), paths(4, 5), recursive_listing()] {
        for start in (list.len() / 3..list.len() / 2).step_by(17) {
            let (head, tail) = (&list[..start], &list[start + 40..]);
            for input in [format!("{head}\n{note}\n{tail}"), format!("{head}{note}{tail}")] {
                assert_eq!(sandbox.report(&[], &input)["format"], "search", "{input}");
                assert_shows(&sandbox.round_trip(&input), [note]);
            }
        }
    }
}

#[test]
fn any_recursive_listing_comes_back() {
    fn list(path: &str, depth: usize, rng: &mut Rng, listing: &mut Vec<String>) {
        let all = ["#a", "A,b", "B", "_c", "a b.txt", "a.rs", "b", "b.d", "c", "é", "{d}"];
        let mut names: Vec<&str> = all.into_iter().filter(|_| depth == 0 || rng.bool()).collect();
        if rng.usize(..4) == 0 {
            names.sort_by_key(|name| name.trim_start_matches('_').to_lowercase());
        }
        listing.push(format!(
            "{path}:\n{}",
            joined(&names.iter().map(|&it| it.to_owned()).collect::<Vec<_>>())
        ));
        for name in names.iter().filter(|name| depth < 3 && !name.contains('.')) {
            if depth == 0 || rng.bool() {
                list(&format!("{}/{name}", path.trim_end_matches('/')), depth + 1, rng, listing);
            }
        }
    }
    let (sandbox, mut shortened) = (Sandbox::new(), 0);
    for seed in 0..24 {
        let (mut rng, mut listing) = (Rng::with_seed(seed), Vec::new());
        list([".", "work/", "/srv/app"][seed as usize % 3], 0, &mut rng, &mut listing);
        listing.retain(|_| seed % 2 == 0 || rng.usize(..8) > 0);
        let input = listing.join("\n");
        shortened += usize::from(sandbox.round_trip(&input).contains("subdirectories indented"));
    }
    assert!(shortened >= 16, "only {shortened} took the form");
}

#[test]
fn a_hit_on_a_long_line_shows_the_text_around_the_match() {
    let code = |from: usize| (from..from + 600).map(|n| format!("f({n});")).collect::<String>();
    let hit = |n| format!("dist/app{n}.js:1:{}endpointUrl=\"/v{n}\";{}\n", code(n), code(2 * n));
    let input: String = (1..4).map(hit).collect();
    for args in [&["-q", "endpointUrl"], &["-b", "600"]] {
        let output = Sandbox::new().text(args, &input);
        assert_shows(&output, (1..4).map(|n| format!("endpointUrl=\"/v{n}\"")));
        assert!(tokens(&output) <= 600, "{output}");
    }
}

#[test]
fn the_first_release_s_listing_still_expands() {
    let form = "[headroom: search, nothing omitted; 2 entries of ls -l as size and name; unless \
        given, the rest is -rw-r--r-- links=1 owner=ana:staff Mar 9 14:02 or, for a name/, \
        drwxr-xr-x links=2 owner=ana:staff Mar 8 10:00]\n4096 assets/\n731 page.md\n";
    assert_eq!(
        Sandbox::new().text(&["expand"], form),
        "drwxr-xr-x 2 ana staff 4096 Mar 8 10:00 assets\n\
         -rw-r--r-- 1 ana staff 731 Mar 9 14:02 page.md\n"
    );
}

#[test]
fn hits_that_are_much_alike_say_their_text_once() {
    let hit =
        |n| format!("locale/l{n}/shop.po:msgid \"The parcel cannot be sent to this address\"\n");
    let output = Sandbox::new().lossless("text", &(0..30).map(hit).collect::<String>());
    assert_eq!(output.matches("The parcel").count(), 1);
}

#[test]
fn rows_of_ls_l_among_paths_are_not_file_names() {
    let paths: String = (0..80).map(|n| format!("docs/guides/shipping/part{n}.md\n")).collect();
    let rows = "-rw-r--r--  1 ana staff 1475 Aug 17  2023 LICENSE.rst\n".repeat(2);
    assert_shows(&Sandbox::new().lossless("search", &(rows + &paths)), ["\n# -rw-r--r--  1 ana"]);
}

#[test]
fn two_spaces_inside_a_name_or_a_hit_stay_two() {
    let sandbox = Sandbox::new();
    for row in [
        "src/depot/a@.rs:7:    greet(\"Ann  Lee\")",
        "docs/people/all/Ann  Lee @.md",
        "-rw-r--r--  1 ana staff   7@ Aug 17  2023 Ann  Lee @.md",
    ] {
        let input: String = (10..50).map(|n| row.replace('@', &n.to_string()) + "\n").collect();
        let form = sandbox.text(&[], &input);
        assert_eq!(sandbox.text(&["expand"], &form).matches("Ann  Lee").count(), 40, "{form}");
        assert!(!sandbox.text(&["--budget", "150"], &input).contains("Ann Lee"), "{row}");
    }
}

#[test]
fn a_text_that_a_file_repeats_is_said_once_with_all_its_lines() {
    let hit = |file: &str, line: usize, text: &str| format!("{file}:{line}:\t\t{text}\n");
    let (mut input, call) = (String::new(), "conn.CredentialHelper = helper");
    for (file, steps) in FILES.iter().zip([7, 5]) {
        for step in 1..steps {
            input +=
                &(hit(file, 30 * step, call) + &hit(file, 30 * step + 9, &format!("use({step})")));
        }
        input += &(hit(file, 400, "if helper != nil {") + &hit(file, 401, call));
    }
    assert_snapshot!(Sandbox::new().lossless("search", &input));
}

#[test]
fn repeated_hits_come_back_in_their_order() {
    let texts = ["return retry(parcel, 3)", "  return retry(parcel, 3)", "4&9:wait for the depot"];
    let (sandbox, mut shared) = (Sandbox::new(), 0);
    for seed in 0..24 {
        let (mut rng, mut input) = (Rng::with_seed(seed), String::new());
        for file in 0..12 {
            let name = ["4&9".to_owned(), format!("deep/er/{file}.rs"), format!("{file}.rs")];
            let (name, mut line) = (&name[rng.usize(..3)], 9);
            for _ in 0..rng.usize(4..16) {
                line = if rng.usize(..40) == 0 { 9 } else { line + rng.usize(1..30) };
                let text = match texts.get(rng.usize(..6)) {
                    Some(text) => (*text).to_owned(),
                    None => (0..5).flat_map(|_| [rng.lowercase(), rng.lowercase(), ' ']).collect(),
                };
                input += &format!("services/part-{}/{name}:{line}:{text}\n", file / 3);
                input += if rng.usize(..40) == 0 { "grep: keys: Permission denied\n" } else { "" };
            }
        }
        shared += usize::from(sandbox.round_trip(&input).contains("the same text"));
    }
    assert!(shared >= 16, "only {shared} shared a line");
}

/// The hits of one file in a package of this version.
fn vendored(version: &str, last_line: usize) -> String {
    let lines = [
        (3, "// Reference names the commit at which a branch or a tag stands."),
        (18, "func NewReference(name string, target Hash) *Reference {"),
        (last_line, "\treturn fmt.Errorf(\"reference %q is not found\", name)"),
    ];
    lines.map(|(line, text)| format!("depot@{version}/refs.go:{line}:{text}\n")).concat()
}

#[test]
fn a_file_with_the_very_same_hits_names_the_earlier_one() {
    let input = [("v1", 40), ("v2", 40), ("v3", 41), ("v4", 40)].map(|(v, at)| vendored(v, at));
    let output = Sandbox::new().lossless("search", &input.concat());
    let copy = |version| format!("depot@{version}/refs.go: same hits as depot@v1/refs.go\n");
    assert_shows(&output, [copy("v2"), "depot@v3/refs.go\n3:".to_owned(), copy("v4")]);
}

#[test]
fn a_file_with_further_hits_after_a_warning_is_no_copy() {
    let further = "grep: keys: Permission denied\ndepot@v1/refs.go:90:var head Reference\n";
    let input = vendored("v1", 40) + further + &vendored("v2", 40) + &vendored("v3", 41);
    assert!(!Sandbox::new().round_trip(&input).contains("same hits"));
}

#[test]
fn one_hit_elsewhere_does_not_make_the_others_repeat_their_directory() {
    let cache = "/home/ana/go/pkg/mod/example.com/depot@v5.17.0/";
    let names = ["store/memory/refs.go", "wire/pack.go", "store/disk/index.go", "auth/token.go"];
    let hit =
        |(at, name)| format!("{cache}{name}:{at}:{}\n", ["a()", "if b {", "// c", "}"][at % 4]);
    let cached: String = names.into_iter().enumerate().map(hit).collect();
    let output = Sandbox::new().lossless("search", &format!("cmd/main.go:7:run()\n{cached}"));
    assert_eq!(output.matches(cache).count(), 1, "{output}");
}
