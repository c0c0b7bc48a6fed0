//! `--sql` on tables and numbers as people write them.

use super::Stored;
use crate::inputs::{joined, stamp};
use crate::sandbox::assert_shows;

/// Sixty rows whose amounts are these in turn.
fn table(separator: &str, amounts: &[&str]) -> String {
    let row = |at: usize| {
        [&format!("i{at}"), amounts[at % amounts.len()], &format!("w{} x", at * 7)].join(separator)
    };
    ["item", "amount", "note\n"].join(separator) + &joined(&(0..60).map(row).collect::<Vec<_>>())
}

const EXTREMES: &str = "SELECT max(amount) top, avg(amount) mean FROM rows";

#[test]
fn amounts_are_numbers_in_any_spelling() {
    for (separator, amounts, note, right) in [
        (",", &["$9.50", "$120.50"][..], "amount is in $", "120.5 | 65"),
        (",", &["\"$1,200.00\"", "($100.00)"], "amount is in $", "1200 | 550"),
        (";", &["9,50 €", "120,50 €"], "is in €, and has decimal commas", "120.5 | 65"),
        (";", &["1.009", "1", "120,50"], "has decimal commas", "1009 | 376.833333333333"),
        ("\t", &["1 009,50", "120,50"], "has decimal commas", "1009.5 | 565"),
        (",", &["9", "120", "n/a", "N/A", "-", "None"], "top", "120 | 64.5"),
        (
            ",",
            &["9", "120", "TBD", "TBD", "TBD"],
            "NULL for 36 words such as \"TBD\"",
            "120 | 64.5",
        ),
        (",", &["9", "１２０", "#DIV/0!"], "NULL for 20 words", "120 | 64.5"),
        (",", &["9 kg", "120 kg"], "amount is in kg", "120 | 64.5"),
    ] {
        let answer = Stored::new(table(separator, amounts)).sql(EXTREMES);
        assert_shows(&answer, [note, &format!("\n{right}\n")]);
    }
}

#[test]
fn an_ambiguous_column_is_refused_with_the_cause_and_can_still_be_read_as_text() {
    for (amounts, cause) in [
        (&["1.009", "120"][..], "the mark in \"1.009\" may be a decimal one"),
        (&["9.50", "9,50"], "\"9.50\" has a decimal point and \"9,50\" a decimal comma"),
        (&["$9", "€9"], "\"$9\" and \"€9\" are in different units"),
        (&["9", "12", "5-7"], "\"5-7\" is not a number"),
    ] {
        let stored = Stored::new(table(";", amounts));
        assert_shows(&stored.refusal(&["--sql", EXTREMES], 2), [cause]);
        let first = stored.sql("SELECT amount FROM rows LIMIT 1");
        assert!(first.ends_with(&format!("amount\n{}\n", amounts[0])), "{first}");
    }
    let by_hand =
        "SELECT max(CAST(replace(replace(amount, '.', ''), ',', '.') AS REAL)) n FROM rows";
    for amounts in [["1.009", "120"], ["1.009,00", "120,50"]] {
        assert_eq!(Stored::new(table(";", &amounts)).sql(by_hand), "n\n1009\n");
    }
}

#[test]
fn a_unit_after_a_space_counts_in_a_log() {
    let took = |at: usize| {
        if at.is_multiple_of(2) { format!("{} ms", 100 + at) } else { "5 s".to_owned() }
    };
    let line = |at: usize| format!("{} INFO done took={} n=3 min=1", stamp(at), took(at));
    let log = Stored::new(joined(&(0..600).map(line).collect::<Vec<_>>()));
    assert_eq!(
        log.sql("SELECT max(took) top, max(n) n FROM rows"),
        "[headroom: took is in ms]\ntop | n\n5000 | 3\n"
    );
    let slow = ["--sql", "SELECT count(*) FROM rows WHERE took > '1s'"];
    assert_shows(&log.refusal(&slow, 2), ["write a bare number (took is in ms)"]);
}

#[test]
fn ragged_rows_count_and_what_does_not_is_said() {
    let count = "SELECT count(*) n, sum(v) v FROM rows";
    for short_every in [20, 2] {
        let row = |at: usize| match at {
            33 => "33,33,x,extra".to_owned(),
            _ => format!("{at},{at}{}", if at % short_every == 1 { "" } else { ",x" }),
        };
        let rows = joined(&(0..100).map(row).collect::<Vec<_>>());
        assert!(
            Stored::new(format!("id,v,note\n{rows}"))
                .sql("SELECT count(*) FROM rows")
                .ends_with("\n100\n")
        );
        insta::allow_duplicates! {
            let stored = Stored::new(format!("id,v,note\n{rows}Exported by the till\n"));
            insta::assert_snapshot!(stored.sql(count), @r"
            [headroom: with more cells than the header, so perhaps shifted: 1 row, from line 35; left out as no rows: 1 line, from line 102]
            n | v
            100 | 4950
            ");
        }
    }
}

#[test]
fn totals_are_not_summed_as_data() {
    let (sum, rows) = ("SELECT count(*) n, sum(amount) s FROM rows", table(",", &["10", "20"]));
    for totals in ["Total,900,", "TOTAL:,901,all\nAverage,15,all", "Yhteensä,900,"] {
        let answer = Stored::new(format!("{rows}{totals}\n")).sql(sum);
        assert_shows(&answer, ["left out as totals", "from line 62", "\n60 | 900\n"]);
    }
    let grouped = rows.replace("\ni30,", "\nSubtotal,450,\ni30,") + "Subtotal,450,\nTotal,900,\n";
    assert_shows(&Stored::new(grouped).sql(sum), ["totals: 3 rows", "\n60 | 900\n"]);
    assert_eq!(Stored::new(rows.replace("\ni30,", "\nTotal,")).sql(sum), "n | s\n60 | 900\n");
}

#[test]
fn a_row_of_units_under_the_header_is_no_data() {
    let under_header = |row: &str| {
        let rows = table(",", &["10", "20"]).replace("note\n", &format!("note\n{row}\n"));
        Stored::new(rows).sql("SELECT count(*) n, max(amount) top FROM rows")
    };
    for unit in ["ms", "[kg]", "°C", "€", "req/s", "%"] {
        let said = format!("line 2 is left out, as it gives units: amount in {unit}");
        assert_shows(&under_header(&format!(",{unit},")), [&said, "\n60 | 20\n"]);
    }
    for row in ["first,n/a,x", "first,pending,x", "first,,x"] {
        assert_shows(&under_header(row), ["\n61 | 20\n"]);
    }
}

#[test]
fn dates_in_records_compare_as_instants() {
    let row = |at: usize| format!("job{at},{}", stamp(at * 60));
    let jobs = Stored::new("name,at\n".to_owned() + &joined(&(0..50).map(row).collect::<Vec<_>>()));
    for since in ["2029-07-14 09:30", "09:30", "2029-07-14T11:30:00+02:00"] {
        assert_eq!(
            jobs.sql(&format!("SELECT count(*) n FROM rows WHERE at >= '{since}'")),
            "n\n20\n"
        );
    }
    let row = |at: usize| format!("job{at},{:02}/{:02}/2029", 1 + at % 12, 1 + at % 7);
    let jobs = Stored::new("name,at\n".to_owned() + &joined(&(0..50).map(row).collect::<Vec<_>>()));
    assert_shows(&jobs.refusal(&["--sql", "SELECT max(at) FROM rows"], 2), ["day or their month"]);
    let settled = joined(&(0..50).map(row).collect::<Vec<_>>()) + "late,13/01/2029\n";
    let jobs = Stored::new("name,at\n".to_owned() + &settled);
    assert_eq!(jobs.sql("SELECT max(at) at FROM rows"), "at\n11/07/2029\n");
}
