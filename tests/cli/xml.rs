//! XML: its lossless form, test reports, paths and queries, and documents that are not well-formed.

use crate::judge::xml_events;
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

/// A report of two suites with `cases` passing cases each, one failure and one skip.
fn report(cases: usize) -> String {
    let suite = |name: &str, odd: &str| {
        let case =
            |n| format!("    <testcase classname=\"{name}\" name=\"adds_{n}\" time=\"0.0{n}\"/>\n");
        let cases: String = (0..cases).map(case).collect();
        format!("  <testsuite name=\"{name}\">\n{cases}{odd}  </testsuite>\n")
    };
    let failure = "    <testcase classname=\"cart\" name=\"rounds_up\" time=\"0.5\">\n      \
        <failure message=\"expected:&lt;12&gt; but was:&lt;13&gt;\"><![CDATA[at Cart.java:88]]></failure>\n    \
        </testcase>\n";
    let skip = "    <testcase classname=\"tax\" name=\"needs_a_key\"><skipped/></testcase>\n";
    let suites = suite("cart", failure) + &suite("tax", skip);
    format!("<?xml version=\"1.0\"?>\n<testsuites failures=\"1\">\n{suites}</testsuites>\n")
}

fn feed(items: usize) -> String {
    let item = |n| {
        format!(
            "  <item id='{n}'>\n    <title>Tea &amp; cake  {n}</title>\n    <price>1.{n}0</price>\n    \
             <note/>\n    <body>a <b>bold</b> <i>word</i>&#233;</body>\n  </item>\n"
        )
    };
    format!(
        "<feed>\n  <!-- by the depot -->\n{}</feed>\n",
        (0..items).map(item).collect::<String>()
    )
}

#[test]
fn like_elements_become_a_table_that_expands_to_the_same_document() {
    let sandbox = Sandbox::new();
    for input in [feed(30), report(30), feed(30).lines().map(str::trim).collect()] {
        let form = sandbox.text(&["--lossless"], &input);
        assert!(form.starts_with("[headroom: xml, nothing omitted"), "{form}");
        assert!(tokens(&form) * 3 < tokens(&input) * 2, "{form}");
        assert_eq!(xml_events(&sandbox.text(&["expand"], &form)), xml_events(&input));
    }
    insta::assert_snapshot!(sandbox.text(&[], feed(12)));
}

#[test]
fn passing_cases_are_counted_and_the_others_stay_under_their_suites() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.text(&[], report(40)));
    let cut = sandbox.text(&["--budget", "200"], report(400));
    assert_shows(&cut, ["rounds_up", "expected:<12> but was:<13>"]);
    assert_shows(&sandbox.text(&["--keep", "name=\"adds_17\""], report(40)), ["adds_17"]);
    sandbox.assert_reads_alike(&[], &report(40));
}

#[test]
fn paths_and_queries_reach_what_was_folded() {
    let sandbox = Sandbox::new();
    let output = sandbox.text(&[], report(40));
    let get = |args: &[&str]| sandbox.text(&[&["retrieve", hashes(&output)[0]], args].concat(), "");
    assert_eq!(
        get(&["--path", "/testsuites/testsuite/1/testcase/7"]),
        "<testcase classname=\"tax\" name=\"adds_7\" time=\"0.07\"/>\n"
    );
    assert_eq!(get(&["--path", "/testsuites/testsuite/@name"]), "name=\"cart\"\nname=\"tax\"\n");
    assert_shows(&get(&["--sql", "SELECT count(*) FROM rows"]), ["82"]);
    let failed = get(&["--sql", "SELECT name FROM rows WHERE \"failure.message\" LIKE '%<13>'"]);
    assert_shows(&failed, ["rounds_up"]);
}

#[test]
fn xml_that_is_cut_off_or_malformed_passes_whole() {
    let (sandbox, whole) = (Sandbox::new(), report(400));
    let undeclared = whole.split_once('\n').unwrap().1;
    for broken in [
        &whole[..whole.len() - 30],
        &undeclared[..undeclared.len() / 2],
        &whole.replace("</failure>", "</error>"),
        &whole.replace("name=\"adds_9\"", "name=adds_9"),
        &whole.replace("&lt;12", "& 12"),
    ] {
        assert_eq!(sandbox.text(&[], broken), broken);
    }
}

#[test]
fn no_entity_is_fetched_or_expanded() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("secret"), "swordfish").unwrap();
    let entities = format!(
        "<!DOCTYPE feed [<!ENTITY a \"aaaa\"><!ENTITY b \"&a;&a;&a;\"><!ENTITY c SYSTEM \"{}\">]>",
        sandbox.path("secret").display()
    );
    for used in ["&b;", "&c;"] {
        let input =
            format!("<?xml version=\"1.0\"?>\n{entities}\n{}", feed(40).replace("cake", used));
        assert_eq!(sandbox.text(&[], &input), input);
    }
}

#[test]
fn nesting_past_the_limit_is_read_as_text_with_a_warning() {
    let input = "<a>".repeat(300) + &"</a>".repeat(300);
    let run = Sandbox::new().command(&[]).write_stdin(&*input).assert().success();
    run.stdout(input).stderr(predicates::str::contains("more than 250 levels"));
}

#[test]
fn components_and_tagged_output_are_not_xml() {
    let rows = "  <p class=\"row\">{{ name }}</p>\n".repeat(40);
    let component = format!("<template>\n{rows}</template>\n<style>\n</style>\n");
    let tagged = format!("<stdout>\n{}</stdout>\n", "copied one more parcel\n".repeat(40));
    for input in [component, tagged] {
        assert_ne!(Sandbox::new().report(&[], &input)["format"], "xml");
    }
}

#[test]
fn xml_is_read_after_the_headers_of_a_response() {
    let sandbox = Sandbox::new();
    let headers = "HTTP/1.1 200 OK\r\nLink: </feed?a=1&b=2>; rel=\"next\"\r\n\r\n";
    let input = headers.to_owned() + &feed(30);
    let form = sandbox.text(&[], &input);
    assert!(form.starts_with("[headroom: xml, nothing omitted"), "{form}");
    assert_eq!(xml_events(&sandbox.text(&["expand"], &form)), xml_events(&input));

    let output = sandbox.text(&[], headers.to_owned() + &report(40));
    assert_shows(&output, ["HTTP/1.1 200 OK", "40 passing cases", "rounds_up"]);
    let args = ["retrieve", hashes(&output)[0], "--path", "/testsuites/@failures"];
    assert_eq!(sandbox.text(&args, ""), "failures=\"1\"\n");
}

#[test]
fn xml_is_read_after_a_few_lines_but_not_inside_a_script() {
    let sandbox = Sandbox::new();
    let input = format!("PS C:\\> type report.xml\n{}", report(40));
    assert_shows(&sandbox.text(&[], &input), ["type report.xml", "40 passing cases", "rounds_up"]);
    let form = sandbox.text(&["--lossless"], &input);
    assert_eq!(xml_events(&sandbox.text(&["expand"], &form)), xml_events(&input));

    let script = format!("#!/bin/sh\ncat >report.xml <<END\n{}\nEND\n", report(40));
    assert_ne!(sandbox.report(&[], &script)["format"], "xml");
}

#[test]
fn the_encoding_that_a_declaration_names_changes_nothing() {
    let (sandbox, input) = (Sandbox::new(), report(40).replace("?>", " encoding=\"UTF-16\"?>"));
    assert_shows(&sandbox.text(&[], &input), ["40 passing cases"]);
    sandbox.assert_reads_alike(&[], &input);
}
