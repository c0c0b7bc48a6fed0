//! The laws that hold for any input, as assertions on the library. The fuzz targets share them.

use headroom::{Compressed, Format, Options, Store, compress, expand};

/// Even an omission of noise has to save this many tokens over the lossless form.
const OMISSION_PAYS: usize = 25;

/// Compresses the input, and panics if a law is broken. `options` has no budget.
pub fn judge(
    input: &[u8],
    options: &Options,
    budget: Option<usize>,
    store: &mut Store,
) -> Compressed {
    let options =
        &budget.map_or_else(|| options.clone(), |budget| options.clone().budget(budget).unwrap());
    let short = compress(input, options, Some(store));
    let (report, text) = (&short.report, short.text());
    assert!(
        report.warnings.iter().all(|warning| !warning.contains("internal error")),
        "{:?}",
        report.warnings
    );
    assert!(report.tokens_out <= report.tokens_in, "more tokens than the input");
    assert!(
        report.format == Format::Binary || budget.is_none_or(|budget| report.tokens_out <= budget),
        "over the budget"
    );
    assert_eq!(compress(input, options, Some(store)).output, short.output, "not repeatable");
    if short.output != input {
        let again = compress(&short.output, options, Some(store));
        assert_eq!(again.text(), text, "changed by a second pass");
    }

    let whole = compress(input, options, None);
    assert_eq!(whole.report.hash, None, "omits with no store");
    assert_whole(input, &whole);
    let Some(hash) = &report.hash else {
        assert_eq!(short.output, whole.output, "the store changed a lossless output");
        return short;
    };
    assert_eq!(store.retrieve(hash).unwrap(), input, "the original does not come back");
    let (marker, body) = text.split_once('\n').unwrap();
    assert!(
        marker.starts_with("[headroom") && marker.contains(&format!("headroom retrieve {hash}")),
        "{marker}"
    );
    assert!(!body.is_empty(), "a marker alone");
    let is_forced = budget.is_some_and(|budget| budget < whole.report.tokens_out);
    assert!(
        is_forced || report.tokens_out + OMISSION_PAYS <= whole.report.tokens_out,
        "an omission that does not pay"
    );
    short
}

fn assert_whole(input: &[u8], whole: &Compressed) {
    if whole.output == input {
        return;
    }
    let (original, output) = (encoding_rs::UTF_8.decode(input).0, whole.text());
    // In a text with no line feeds, a carriage return ends a line.
    let original =
        if original.contains('\n') { original } else { original.replace('\r', "\n").into() };
    if output != original {
        let restored = expand(&output).unwrap_or_else(|| output.to_string());
        let same = match whole.report.format {
            Format::Xml => xml_events(&restored) == xml_events(&original),
            _ => lines(&restored) == lines(&original) || json(&restored) == json(&original),
        };
        assert!(
            same,
            "content lost with no marker:\n{original}\n--- became\n{output}\n--- and expands to\n{restored}"
        );
    }
}

/// The text's lines, up to padding, line ends and colour codes.
fn lines(text: &str) -> Vec<String> {
    let plain = |line: &str| {
        anstream::adapter::strip_str(&line.replace(char::is_whitespace, " ")).to_string()
    };
    let lines: Vec<String> = text
        .lines()
        .map(|line| plain(line).split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    lines.join("\n").trim().lines().map(String::from).collect()
}

/// The tags, attributes, text and comments of XML, without colour codes or the line breaks between tags.
pub fn xml_events(xml: &str) -> Vec<String> {
    use quick_xml::events::Event;
    let xml = anstream::adapter::strip_str(xml).to_string();
    let xml = xml.replace("\r\n", "\n").replace('\r', "\n");
    let response = xml.find("\n\n<").filter(|_| xml.starts_with("HTTP/"));
    let declaration = xml.find("\n<?xml ").filter(|_| !xml.trim_start().starts_with('<'));
    let start = response.or(declaration);
    let (above, xml) = xml.split_at(start.unwrap_or(0));
    let (mut reader, mut events, mut text) =
        (quick_xml::Reader::from_str(xml.trim()), vec![], String::new());
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    loop {
        let is_outside = depth == 0;
        let markup = match reader.read_event().unwrap() {
            Event::Text(words) => Err(words.to_string()),
            Event::CData(words) => Err(words.to_string()),
            Event::GeneralRef(name) => {
                Err(quick_xml::escape::unescape(&format!("&{};", &*name)).unwrap().into())
            }
            Event::Start(tag) => {
                depth += 1;
                let mut attributes = tag.attributes();
                let pairs = attributes.with_checks(false).map(Result::unwrap).map(|it| {
                    (
                        it.key.0.to_owned(),
                        it.normalized_value(quick_xml::XmlVersion::Implicit1_0)
                            .unwrap()
                            .into_owned(),
                    )
                });
                Ok(format!("{} {:?}", tag.name().0, pairs.collect::<Vec<_>>()))
            }
            Event::End(tag) => {
                depth -= 1;
                Ok(format!("/{}", tag.name().0))
            }
            other @ (Event::Decl(_) | Event::PI(_)) => Ok(other.split_whitespace().collect()),
            other => Ok(format!("{other:?}")),
        };
        match markup {
            Err(words) => text += &words,
            Ok(markup) => {
                // What follows the document is a remark on a line of its own.
                let words = if markup == "Eof" { text.trim() } else { &text };
                let is_layout = words.trim().is_empty()
                    && (words.is_empty() || words.contains('\n') || is_outside);
                events.extend((!is_layout).then(|| words.to_owned()));
                text.clear();
                if markup == "Eof" {
                    return [lines(above), events].concat();
                }
                events.push(markup);
            }
        }
    }
}

/// The text without the white space between JSON's tokens, and with one spelling for each string.
fn json(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    let (mut tokens, mut rest) = (String::new(), &*text);
    while let Some(next) = rest.chars().next() {
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let length = match (next == '"').then(|| strings.next()) {
            Some(Some(Ok(string))) => {
                tokens += &format!("{string:?}");
                strings.byte_offset()
            }
            _ => {
                tokens.extend(Some(next).filter(|next| !next.is_whitespace()));
                next.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    tokens
}
