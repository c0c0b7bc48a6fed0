//! `--sql`.

use serde_json::json;

use super::{Stored, paragraphs, shop_lines};
use crate::inputs::joined;
use crate::sandbox::{assert_shows, tokens};

impl Stored {
    /// The result, with bars in place of tabs.
    #[track_caller]
    pub(super) fn sql(&self, query: &str) -> String {
        self.text(&["--sql", query]).replace('\t', " | ")
    }
}

#[test]
fn a_log_is_grouped_by_its_fields_levels_and_times() {
    let log = Stored::new(joined(&shop_lines()));
    let by_level = "SELECT level, count(*) n, median(took) mid, max(took) top FROM rows GROUP BY 1";
    insta::assert_snapshot!(log.sql(by_level), @r"
    [headroom: took is in ms]
    level | n | mid | top
    INFO | 588 | 29 | 53
    ERROR | 12 | 6000 | 11500
    ");
    let by_minute = "SELECT strftime('%H:%M', time) at, count(*) n FROM rows
        WHERE status = '502' GROUP BY 1 ORDER BY n DESC, at LIMIT 1;";
    assert_eq!(log.sql(by_minute), "at | n\n09:04 | 2\n");
    assert_eq!(log.sql("SELECT count(DISTINCT kind) n FROM rows"), "n\n2\n");
    let captured = r"SELECT max(capture(text, 'took=(\d+)ms')) n FROM rows WHERE shop REGEXP '^no'";
    assert_eq!(log.sql(captured), "n\n53\n");
    let before =
        "SELECT a.shop FROM rows a JOIN rows b ON a.line = b.line - 1 WHERE b.status > 499";
    assert_eq!(log.sql(before).lines().count(), 13);
}

#[test]
fn times_are_those_of_the_logs_own_clock() {
    let log = Stored::new(joined(&shop_lines()).replace("Z ", "+05:30 "));
    assert_eq!(
        log.sql("SELECT time(min(time)) first FROM rows"),
        "[headroom: time is in UTC+05:30]\nfirst\n09:00:00\n"
    );
}

#[test]
fn a_field_or_an_odd_value_that_comes_late_is_not_missed() {
    let mut lines: Vec<String> = shop_lines().into_iter().cycle().take(6000).collect();
    lines.push("2029-07-14T09:10:00Z INFO request served status=007 coupon=SPRING".to_owned());
    let log = Stored::new(joined(&lines));
    let late = log.sql("SELECT status, coupon FROM rows WHERE coupon IS NOT NULL");
    assert_eq!(late, "[headroom: status compares as text]\nstatus | coupon\n007 | SPRING\n");
}

#[test]
fn json_yaml_and_csv_give_the_same_rows() {
    let item = |n: usize| (format!("{n:04}"), n * 7 % 200, format!("1.{}", 8 + n % 3));
    let (mut records, mut yaml, mut csv) =
        (Vec::new(), String::new(), "sku,stock.count,fw\n".to_owned());
    for (sku, count, fw) in (0..200).map(item) {
        records.push(json!({"sku": sku, "stock": {"count": count}, "fw": fw}));
        yaml += &format!("- sku: \"{sku}\"\n  stock:\n    count: {count}\n  fw: \"{fw}\"\n");
        csv += &format!("{sku},{count},{fw}\n");
    }
    for input in [json!({"tags": [1], "data": {"items": records}}).to_string(), yaml, csv] {
        let stored = Stored::new(input);
        assert_eq!(stored.sql("SELECT fw FROM rows WHERE sku = '0002'"), "fw\n1.10\n");
        let query = "SELECT sku, stock.count, r.fw FROM rows r ORDER BY r.stock.count DESC LIMIT 5";
        assert_eq!(
            stored.sql(query),
            "sku | stock.count | fw\n0057 | 199 | 1.8\n0114 | 198 | 1.8\n0171 | 197 | 1.8\n\
             0028 | 196 | 1.9\n0085 | 195 | 1.9\n"
        );
    }
}

#[test]
fn any_name_is_a_column_and_any_value_stays_one_cell() {
    let post = |n: u64| {
        let id = 9_007_199_254_740_993 + n;
        json!({"id": id, "ID": "x", "text": "a\tb\nc", "x\"); --": n, "seen": n == 0, "tags": [n, 1]})
    };
    let posts = Stored::new(json!({"posts": (0..100).map(post).collect::<Vec<_>>()}).to_string());
    insta::assert_snapshot!(posts.sql("SELECT * FROM rows WHERE seen"), @r#"
    [headroom: true is 1]
    line | id | ID_2 | text | x"); -- | seen | tags
    1 | 9007199254740993 | x | a\tb\nc | 0 | 1 | [0,1]
    "#);
    assert_eq!(posts.sql("SELECT count(*) n FROM rows, json_each(tags)"), "n\n200\n");
    let tags = ["--path", "/posts/*/tags", "--sql", "SELECT max(value) n FROM rows"];
    assert_eq!(posts.text(&tags), "n\n99\n");
}

#[test]
fn other_text_has_a_row_for_each_line() {
    let prose = Stored::new(paragraphs());
    assert_eq!(prose.sql("SELECT max(line) n FROM rows WHERE text != ''"), "n\n599\n");
}

#[test]
fn a_result_fits_its_budget_and_says_if_it_was_cut() {
    let log = Stored::new(joined(&shop_lines()));
    let all = log.text(&["--sql", "SELECT text FROM rows"]);
    assert!((1900..=2000).contains(&tokens(&all)), "{all}");
    assert_shows(&all, [format!("first {} of 600 rows", all.lines().count() - 2)]);
    for query in ["SELECT * FROM rows", "SELECT group_concat(text) FROM rows"] {
        for budget in [60, 100, 500] {
            let result = log.text(&["--sql", query, "-b", &budget.to_string()]);
            assert!(tokens(&result) <= budget && result.contains("raise --budget"), "{result}");
        }
    }
}

#[test]
fn a_wrong_name_or_value_is_answered_with_the_right_ones() {
    let log = Stored::new(joined(&shop_lines()));
    for query in ["SELECT price FROM rows", "SELECT \"price\" FROM rows", "SELECT 1 FROM logs"] {
        let message = log.refusal(&["--sql", query], 2);
        assert_shows(&message, ["no such", "line, text, time, level, kind, shop, status, took"]);
    }
    let zero = log.sql("SELECT count(*) n FROM rows WHERE shop = 'North'");
    assert_eq!(zero, "[headroom: shop has north, south, east]\nn\n0\n");
    let none = log.refusal(&["--sql", "SELECT line FROM rows WHERE level = 'fatal'"], 1);
    assert_shows(&none, ["no rows", "level has INFO, ERROR"]);
    assert_shows(&log.refusal(&["--sql", "SELECT 'a' REGEXP '('"], 2), ["regular expression"]);
}

#[test]
fn a_query_can_only_read_its_own_table() {
    let log = Stored::new(joined(&shop_lines()));
    let attach_store = format!("ATTACH '{}' AS store", log.sandbox.store().display());
    for query in [
        &attach_store,
        "VACUUM INTO 'copy.db'",
        "DELETE FROM rows RETURNING line",
        "CREATE TEMP TABLE t (a)",
        "PRAGMA hard_heap_limit = 1",
        "SELECT 1; SELECT 2",
        "SELECT load_extension('none')",
        "SELECT * FROM originals",
        "",
    ] {
        log.refusal(&["--sql", query], 2);
    }
    assert!(!log.sandbox.path("copy.db").exists());
}

#[test]
fn a_query_stops_at_the_stated_limits() {
    let log = Stored::new(joined(&shop_lines()));
    assert_shows(&log.refusal(&["--sql", "SELECT hex(zeroblob(200000000))"], 2), ["256 MB"]);
    let endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";
    assert_shows(&log.refusal(&["--sql", endless], 2), ["10 seconds"]);
}

#[test]
fn a_level_may_be_spelled_in_any_way_and_has_its_rank() {
    let log = Stored::new(joined(&shop_lines()));
    for test in ["level = 'error'", "'Err' = level", "level IN ('e', 'E')", "level >= 'warning'"] {
        assert_eq!(
            log.sql(&format!("SELECT count(*) n FROM rows WHERE {test}")),
            "n\n12\n",
            "{test}"
        );
    }
    assert_eq!(log.sql("SELECT max(level) FROM rows"), "max(level)\nERROR\n");
}

#[test]
fn a_time_may_be_spelled_in_any_way_or_the_query_says_why_not() {
    let dated = joined(&shop_lines());
    let yearless = dated.replace("2029-07-14T", "Jul 14 ").replace("Z ", " ");
    let undated = dated.replace("2029-07-14T", "").replace("Z ", " ");
    for log in [&dated, &yearless, &undated].map(Stored::new) {
        for test in [
            "time >= '2029-07-14 09:08'",
            "time > '2029-07-14T09:07:59'",
            "time BETWEEN '9:01' AND '09:02:59.000'",
            "time > (SELECT time(max(time), '-2 minutes') FROM rows)",
        ] {
            let answer = log.sql(&format!("SELECT count(*) n FROM rows WHERE {test}"));
            assert!(answer.ends_with("n\n120\n"), "{test}: {answer}");
        }
        let late = "SELECT shop FROM rows GROUP BY 1 HAVING max(time) > '09:09:58'";
        assert!(log.sql(late).ends_with("shop\neast\n"));
        let never = ["--sql", "SELECT count(*) FROM rows WHERE time > 'lunch'"];
        assert_shows(&log.refusal(&never, 2), ["\"lunch\" is not a time"]);
    }
    let like = "SELECT count(*) n FROM rows WHERE time LIKE '2029-07-14 09:08%'";
    assert_eq!(Stored::new(&dated).sql(like), "n\n60\n");
    let zoned = "SELECT count(*) n FROM rows WHERE time >= '2029-07-14T11:08:00+02:00' AND time > '2029-07'";
    assert_eq!(Stored::new(dated).sql(zoned), "n\n120\n");
}

#[test]
fn bytes_that_are_not_utf8_stay_apart_and_are_told_of() {
    let text = joined(&shop_lines()).replace("north", "Müller").replace("south", "Möller");
    let log = Stored::new(text.chars().map(|c| c as u8).collect::<Vec<_>>());
    insta::assert_snapshot!(log.sql("SELECT shop, count(*) n FROM rows GROUP BY 1"), @r"
    [headroom: the input is not UTF-8: a byte that is no character is written like \xFC]
    shop | n
    M\xF6ller | 200
    M\xFCller | 200
    east | 200
    ");
    for pattern in ["Müller", r"M\xFCller"] {
        let found = log.text(&["--grep", pattern, "--lines", "1-3"]);
        assert_shows(&found, ["not UTF-8", r"shop=M\xFCller"]);
        assert_eq!(found.lines().count(), 2);
    }
    assert_shows(&log.refusal(&["--grep", "Šimon"], 1), ["not UTF-8"]);
    assert_shows(&log.text(&["-b", "600"]), [r"M\xF6ller", r"M\xFCller"]);
}
