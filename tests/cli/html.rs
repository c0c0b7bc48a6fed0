//! Web pages.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

/// A page with enough styles and scripts that leaving them out pays.
fn page(body: &str) -> String {
    let style: String = (0..600).map(|n| format!(".c{n}{{margin:{n}px}}")).collect();
    format!(
        "<!DOCTYPE html>\n<html><head><title>Limits</title><style>{style}</style></head>\n<body>\n\
         <nav><a href=\"/\">Home</a></nav><script>track('<p>visit</p>')</script>\n{body}\n</body></html>\n"
    )
}

const ARTICLE: &str = r##"<h1>Rate limits <a href="#top">¶</a></h1>
<p>Do <b>not</b> raise max_burst above 10<sup>3</sup> &amp; see the <a href="/faq" title="FAQ">answers</a>.</p>
<ul><li>Price: <del>$9</del> $7</li><li><img src="a.png" alt="A token bucket"><img src="line.png"></li></ul>
<pre>if tokens &lt; 1:
    wait()</pre>
<table><tr><th>Plan</th><th>Region</th><th>Limit</th></tr>
<tr><td rowspan="2">Free</td><td>EU</td><td>10</td></tr><tr><td>US</td><td>20</td></tr></table>"##;

#[test]
fn a_page_becomes_its_text() {
    let (sandbox, input) = (Sandbox::new(), page(ARTICLE));
    let output = sandbox.text(&[], &input);
    assert_eq!(sandbox.text(&["retrieve", hashes(&output)[0]], ""), input);
    assert_eq!(sandbox.text(&[], &output), output);
    assert_eq!(sandbox.text(&["--lossless"], &input), input);
    assert_snapshot!(output);
}

#[test]
fn response_headers_stay() {
    let input =
        format!("HTTP/1.1 429 Too Many Requests\r\nRetry-After: 30\r\n\r\n{}", page(ARTICLE));
    assert_shows(
        &Sandbox::new().text(&[], input),
        ["429 Too Many Requests\nRetry-After: 30\n", "# Rate limits"],
    );
}

#[test]
fn a_query_keeps_its_sentence_within_a_budget() {
    let filler: String =
        (0..200).map(|n| format!("<p>Plan {n} allows {n} calls a minute.</p>")).collect();
    let input = page(&format!("{filler}<h2>Refunds</h2><p>A refund takes nine days.</p>{filler}"));
    let output = Sandbox::new().text(&["-b", "150", "-q", "how long does a refund take"], input);
    assert!(tokens(&output) <= 150);
    assert_shows(&output, ["## Refunds", "A refund takes nine days."]);
}

#[test]
fn templates_small_pages_and_empty_shells_pass_unchanged() {
    let sandbox = Sandbox::new();
    for input in [
        page("{% for plan in plans %}<p>{{ plan.name }}</p>{% endfor %}"),
        page("<div id=\"app\"></div>"),
        "<!DOCTYPE html><html><body><h1>502 Bad Gateway</h1></body></html>\n".to_owned(),
    ] {
        assert_eq!(sandbox.text(&[], &input), input);
    }
}

#[test]
fn unclosed_navigation_hides_no_article() {
    assert_shows(&Sandbox::new().text(&[], page(&format!("<nav>{ARTICLE}"))), ["max_burst"]);
}

#[test]
fn nesting_past_the_limit_is_reported_and_loses_nothing() {
    let input = page(&("<div>".repeat(5000) + "deep"));
    let run = Sandbox::new().command(&[]).write_stdin(input.clone()).assert();
    run.success().stdout(input).stderr(predicates::str::contains("512 levels"));
}

#[test]
fn files_as_people_save_them_read_alike() {
    let sandbox = Sandbox::new();
    sandbox.assert_reads_alike(&[], &page(ARTICLE));
    let shouted = page(ARTICLE).replace("html", "HTML").replace("style>", "STYLE>");
    assert_shows(&sandbox.text(&[], shouted), ["# Rate limits"]);
}

#[test]
fn a_page_with_a_sliver_of_text_keeps_its_forms_and_data() {
    let body = r#"<h1>Order</h1><form action="/buy"><input type="hidden" name="sku" value="a>7">
        <button disabled>Buy</button></form><script>const STOCK = [{sku: "a7", left: 3}];</script>"#;
    let output = Sandbox::new().text(&[], page(body));
    assert_shows(&output, [r#"<form action="/buy">"#, r#"value="a>7">"#, "left: 3"]);
    assert!(!output.contains("track(") && !output.contains("margin"), "{output}");
}

#[test]
fn a_large_table_keeps_every_row_in_one_table() {
    let rows: String = (0..18_000).map(|n| format!("<tr><td>{n}</td><td>ab</td></tr>\n")).collect();
    let output = Sandbox::new().text(&[], page(&format!("<table>{rows}</table><p>The end</p>")));
    let table: String = (0..18_000).map(|n| format!("| {n} | ab |\n")).collect();
    assert!(output.ends_with(&(table + "\nThe end\n")));
}

#[test]
fn a_tag_with_very_many_attributes_keeps_its_text() {
    let attributes: String = (0..5000).map(|n| format!(" a{n}='<{n}>'")).collect();
    let output = Sandbox::new().text(&[], page(&format!("<p{attributes}>Hello</p>")));
    assert!(output.ends_with("\n\nHello\n"), "{output}");
}

#[test]
fn nesting_at_the_limit_is_read() {
    // `html` and `body` are two of the levels.
    let input = page(&("<div>".repeat(510) + "deep"));
    assert!(Sandbox::new().text(&[], input).ends_with("\n\ndeep\n"));
}

#[test]
fn text_that_a_style_hides_or_strikes_out_does_not_read_as_if_it_stood() {
    let style = ".was, .cart > .old { color: red; text-decoration: line-through } /* .sale {} */\
        .note { display: none } .note.open { display: block } @media print { .sale { display: none } }";
    let body = r#"<p>Mill: <span style="TEXT-DECORATION: line-through">2400</span> 2150</p>
        <p class="cart">Wheel: <b class="old">145</b> <i class="sale">119</i></p>
        <div class="note"><p>Sold out</p><p>Ask us</p></div><p class="note open">In stock</p>
        <p>Delivery <span hidden>is free</span> <span style="visibility:hidden">today</span></p>
        <table><tr class="was"><td>Kiln</td><td>900</td></tr><tr><td>Kiln</td><td>850</td></tr></table>"#;
    let padding: String = (0..600).map(|n| format!(".c{n}{{margin:{n}px}}")).collect();
    let page =
        format!("<!DOCTYPE html><html><style>{style}{padding}</style><body>{body}</body></html>");
    assert_shows(
        &Sandbox::new().text(&[], page),
        [
            "Mill: ~~2400~~ 2150",
            "Wheel: ~~**145**~~ *119*",
            "[hidden: Sold out]\n\n[hidden: Ask us]\n\nIn stock",
            "Delivery [hidden: is free] [hidden: today]",
            "| ~~Kiln~~ | ~~900~~ |\n| Kiln | 850 |",
        ],
    );
}
