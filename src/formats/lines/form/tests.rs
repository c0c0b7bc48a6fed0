use fastrand::Rng;

use super::*;

/// The body of the form, which must exist.
fn body(text: &str) -> String {
    write(&text.lines().collect::<Vec<_>>()).expect("a form").body
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

#[test]
fn a_prefix_is_said_once_and_names_stay_whole() {
    let tests = each(4, |n| format!("tests/billing/test_invoice.py::test_total_{n}"));
    assert_eq!(
        body(&format!("collected 4 items\n{tests}")),
        "collected 4 items\n4× tests/billing/test_invoice.py::…\n test_total_0\n test_total_1\n \
         test_total_2\n test_total_3\n"
    );
}

#[test]
fn a_pattern_has_a_hole_for_each_value() {
    let metric = |n| format!("queue_depth{{pod=\"api-{n}\",zone=\"north\"}} {n}.5 1900000000000");
    assert_eq!(
        body(&each(3, metric)),
        "3× queue_depth{pod=\"…\",zone=\"north\"} … 1900000000000\n api-0 0.5\n api-1 1.5\n api-2 2.5\n"
    );
}

#[test]
fn the_same_line_is_counted() {
    assert_eq!(body(&"waiting for the lock\n".repeat(9)), "9× waiting for the lock\n");
}

#[test]
fn a_loop_is_counted_and_a_released_reference_to_an_earlier_block_is_read() {
    let block = "Retrying the upload of a parcel\n  connecting to 10.20.30.40:8443 by TLS 1.3\n  \
        sent 1,024 of 8,192 bytes in 12.5 s\n  the peer closed the connection (code 104)\n";
    assert_eq!(body(&block.repeat(5)), format!("{block}[the 4 lines above, 4 more times]\n"));
    let apart = format!("{block}one\n{block}two\n");
    assert!(write(&apart.lines().collect::<Vec<_>>()).is_none());
    let released = format!(
        "{block}one\nRetrying the upload of a parcel\n\
         [3 lines as they first followed the line above]\ntwo\n"
    );
    assert_eq!(expand("10 lines", &released), Some(apart));
}

#[test]
fn a_tree_is_indented_and_a_cut_one_keeps_its_open_branches() {
    let tree = "shop\n├── cart\n│   ├── add\n│   │   ├── one\n│   │   ├── two\n│   │   └── many\n\
        │   └── drop\n│       ├── all\n│       └── some\n├── till\n│   ├── card\n│   │   ├── chip\n\
        │   │   └── tap\n";
    assert_eq!(
        body(tree),
        "shop\n[tree of 12 lines, indented in place of │   ├── ]\n cart\n  add\n   one\n   two\n   \
         many\n  drop\n   all\n   some\n ├── till\n  ├── card\n   chip\n   tap\n"
    );
}

#[test]
fn lines_that_share_little_have_no_form() {
    assert!(write(&["a b", "a c", "a d", "the end"]).is_none());
}

#[test]
fn a_form_that_was_cut_off_or_would_explode_does_not_expand() {
    assert_eq!(expand("3 lines", "3× a/…\n b\n c\n"), None);
    assert_eq!(expand("3 lines", "a\nb\n"), None);
    assert_eq!(expand("9999999999 lines", "9999999999× a\n"), None);
    assert_eq!(expand("1 line", "a\n[the 1 lines above, 9999999999 more times]\n"), None);
}

#[test]
fn any_lines_come_back() {
    let openings = [
        "",
        " ",
        "3× ",
        "├── ",
        "│   └── ",
        "└─┬ ",
        "│ ├── ",
        "[INFO] +- ",
        "[INFO] |  \\- ",
        "services/billing/src/",
        "2031-03-09 14:02:07 +0100 ",
    ];
    let parts = ["", " ", "  ", "\t", "…", "a", "b.rs", "12", ":", "語", "\",zone=\"north\",k=\""];
    let whole = [
        "[the 2 lines above, 1 more time]",
        "[3 lines as they first followed the line above]",
        "[tree of 2 lines, indented in place of │   ├── ]",
    ];
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let mut lines = vec!["a line that is certain to be counted".to_owned(); 4];
        while lines.len() < 80 {
            let mut line: Vec<&str> = (0..8).map(|_| parts[rng.usize(..parts.len())]).collect();
            line[0] = openings[rng.usize(..openings.len())];
            for _ in 0..rng.usize(1..7) {
                line[rng.usize(1..8)] = parts[rng.usize(..parts.len())];
                lines.push(line.concat());
            }
            match rng.usize(..6) {
                0 => lines.push(whole[rng.usize(..whole.len())].to_owned()),
                1 => lines.extend_from_within(rng.usize(..lines.len())..),
                _ => {}
            }
        }
        let form = write(&lines).unwrap_or_else(|| panic!("seed {seed}: {lines:#?}"));
        assert_eq!(expand(&form.legend, &form.body), Some(lines.join("\n") + "\n"));
    }
}
