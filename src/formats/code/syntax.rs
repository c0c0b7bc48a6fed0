//! Finds definitions with tree-sitter. The input has no file name, so the language is the
//! likeliest one whose grammar accepts it.

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::{Definition, DefinitionKind};
use crate::text::Slice;

/// A syntax tree takes about forty times the room of its source.
const LARGEST: usize = 1 << 20;
/// Grammars are tried in order of their signs, up to this many.
const TRIES: usize = 3;
/// A grammar may fail on one byte in this many, as C's does on macros.
const TOLERANCE: usize = 20;
/// How far a body may lie below its statement, as in `export const f = wrap(() => {…})`.
const BODY_DEPTH: usize = 7;
/// Members of members are listed down to this depth.
const NESTING: usize = 12;

// Words in the names that the grammars give to kinds of node.
/// Conditions and the like: what they enclose is defined where they stand.
const GUARDS: [&str; 6] =
    ["preproc_if", "preproc_el", "if_statement", "try_statement", "_clause", "body_declarations"];
const HOLDERS: [&str; 10] = [
    "class",
    "impl",
    "trait",
    "mod",
    "interface",
    "struct_",
    "enum_",
    "record",
    "linkage",
    "type_",
];
const FUNCTIONS: [&str; 4] = ["func", "method", "constructor", "macro_def"];

/// Each grammar, with what lines in its language often hold.
fn grammars() -> [(Language, &'static [&'static str]); 8] {
    const SCRIPT: &[&str] = &["function", "const ", "=> ", "export ", "require(", "var ", " === "];
    [
        (tree_sitter_python::LANGUAGE.into(), &["def ", "self.", "elif ", "\"\"\"", " import "]),
        (tree_sitter_rust::LANGUAGE.into(), &["fn ", "let mut ", "impl", "pub ", "#[", "&self"]),
        (tree_sitter_go::LANGUAGE.into(), &["func ", " := ", " nil", " struct {"]),
        (tree_sitter_java::LANGUAGE.into(), &["public ", "private ", "import java", "@Override"]),
        (
            tree_sitter_c::LANGUAGE.into(),
            &["#include", "#define", "#if", "NULL", "static ", "int "],
        ),
        (tree_sitter_javascript::LANGUAGE.into(), SCRIPT),
        (tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), SCRIPT),
        (tree_sitter_typescript::LANGUAGE_TSX.into(), SCRIPT),
    ]
}

/// The definitions, or `None` if no grammar accepts the text.
pub fn definitions(text: &str) -> Option<Vec<Definition>> {
    if text.len() > LARGEST {
        return None;
    }
    let mut best: Option<Attempt> = None;
    for language in likeliest(text) {
        let Some(tree) = parse(text, &language) else { continue };
        let unread = unread(tree.root_node());
        if unread * TOLERANCE <= text.len() && best.as_ref().is_none_or(|best| unread < best.unread)
        {
            best = Some(Attempt { tree, unread });
        }
        if unread == 0 {
            break;
        }
    }
    let mut found = Vec::new();
    collect(best?.tree.root_node(), None, 0, &mut found);
    Some(found)
}

/// What one grammar made of the text.
struct Attempt {
    tree: Tree,
    /// The bytes that it could not read.
    unread: usize,
}

/// The languages with over a third as many signs as the likeliest, in order.
fn likeliest(text: &str) -> impl Iterator<Item = Language> {
    let head = text.span(..32 << 10);
    let count = |signs: &[&str]| signs.iter().map(|sign| head.matches(sign).count()).sum::<usize>();
    let mut counted = grammars().map(|(language, signs)| (language, count(signs)));
    counted.sort_by_key(|&(_, signs)| std::cmp::Reverse(signs));
    let (_, most) = counted[0];
    let likely = counted.into_iter().filter(move |&(_, signs)| signs * 3 > most);
    likely.take(TRIES).map(|(language, _)| language)
}

fn parse(text: &str, language: &Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    // Error recovery can take quadratic time. Steps are counted, as a clock would vary.
    let mut steps = 0..text.len() / 20 + 100;
    let mut step =
        |_: &ParseState| steps.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let options = ParseOptions::new().progress_callback(&mut step);
    parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}

/// How many bytes the grammar could not read.
fn unread(root: Node) -> usize {
    let (mut pending, mut bytes) = (vec![root], 0);
    while let Some(node) = pending.pop() {
        if node.is_error() || node.is_missing() {
            bytes += node.byte_range().len().max(20);
        } else {
            pending.extend(node.children(&mut node.walk()).filter(Node::has_error));
        }
    }
    bytes
}

fn collect(scope: Node, parent: Option<usize>, depth: usize, found: &mut Vec<Definition>) {
    if depth > NESTING {
        return;
    }
    for node in scope.named_children(&mut scope.walk()).filter(|node| !node.is_extra()) {
        if is_any(node, &GUARDS) || node.kind() == "block" {
            collect(node, parent, depth + 1, found);
            continue;
        }
        let (start, end) = (node.start_position(), node.end_position());
        let lines = start.row..end.row + usize::from(end.column > 0 || end.row == start.row);
        let body = body_of(node);
        let owner = body.and_then(|body| body.parent()).unwrap_or(node);
        // A function around the whole file is a module.
        let is_wrapper = depth == 0 && node.kind() == "expression_statement" && body.is_some();
        let declares =
            node.child_by_field_name("declarator").is_some_and(|it| is_any(it, &["function"]));
        let kind = if is_wrapper || is_any(owner, &HOLDERS) {
            DefinitionKind::Holder
        } else if declares || is_any(owner, &FUNCTIONS) {
            DefinitionKind::Function
        } else if lines.len() > 1 {
            DefinitionKind::Data
        } else {
            continue;
        };
        // An indented block starts at its first statement, and a braced one on the signature.
        let signature_end = match body {
            Some(body) if body.child(0).is_some_and(|first| !first.is_named()) => {
                body.start_position().row
            }
            Some(body) => colon_before(body).map_or(start.row, |colon| colon.end_position().row),
            None if kind == DefinitionKind::Function && !is_any(node, &["macro", "preproc"]) => {
                lines.end - 1
            }
            None => start.row,
        };
        let body_start =
            if kind == DefinitionKind::Data { start.row + 1 } else { signature_end + 1 };
        found.push(Definition { body: body_start.min(lines.end), lines, kind, parent });
        if let (DefinitionKind::Holder, Some(body)) = (kind, body) {
            collect(body, Some(found.len() - 1), depth + 1, found);
        }
    }
}

/// Whether the name of the node's kind has any of these words.
fn is_any(node: Node, words: &[&str]) -> bool {
    words.iter().any(|word| node.kind().contains(word))
}

fn body_of(statement: Node) -> Option<Node> {
    let mut node = statement;
    for _ in 0..BODY_DEPTH {
        if let Some(body) = node.child_by_field_name("body") {
            return Some(body);
        }
        let part = node.named_children(&mut node.walk()).max_by_key(|part| part.byte_range().len());
        node = node.child_by_field_name("definition").or(part)?;
    }
    None
}

fn colon_before(body: Node) -> Option<Node> {
    std::iter::successors(body.prev_sibling(), Node::prev_sibling).find(|node| !node.is_extra())
}
