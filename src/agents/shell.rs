//! What a shell command line runs, by a real parser.

use std::path::Path;

use tree_sitter::{Node, Parser};

/// Everything that a line of plain commands, joined by `&&`, `||` or `;`, is made of. A pipe,
/// a redirect, a substitution, a heredoc, `&` and all control flow are other kinds of node.
const PLAIN: &str = "program list command command_name variable_assignment variable_name word \
    number string string_content raw_string ansi_c_string concatenation simple_expansion \
    special_variable_name expansion comment && || ; = \" $ ${ }";

/// Programs that only run the rest of their words.
const WRAPPERS: &str = "command env exec nice nohup sudo time timeout xargs";

/// A simple command.
pub struct Command {
    /// Where its name starts in the line, after any assignments.
    pub start: usize,
    /// Its name as written, or `None` if the shell has to work that out.
    pub name: Option<String>,
    /// The program without its folder, then its arguments, unquoted; wrappers are left off.
    pub words: Vec<String>,
    /// Where its pipeline starts, or else the command itself.
    pub pipeline: usize,
    /// Whether it is inside a substitution, or sends its output to a file.
    pub is_captured: bool,
}

pub struct Line {
    pub commands: Vec<Command>,
    /// Whether the line parses and holds nothing but plain commands.
    pub is_plain: bool,
}

impl Line {
    pub fn parse(line: &str) -> Self {
        let mut parser = Parser::new();
        let ready = parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok();
        let Some(tree) = ready.and_then(|()| parser.parse(line, None)) else {
            return Self { commands: Vec::new(), is_plain: false };
        };
        let mut parsed = Self { commands: Vec::new(), is_plain: !tree.root_node().has_error() };
        let mut stack = vec![(tree.root_node(), None, false)];
        while let Some((node, pipeline, is_captured)) = stack.pop() {
            let kind = node.kind();
            parsed.is_plain &= lists(PLAIN, kind);
            if kind == "command" {
                parsed.commands.extend(command(node, line, pipeline, is_captured));
            }
            let pipeline = pipeline.or((kind == "pipeline").then(|| node.start_byte()));
            let is_captured = is_captured || kind.ends_with("_substitution") || writes(node, line);
            let mut cursor = node.walk();
            stack.extend(node.children(&mut cursor).map(|child| (child, pipeline, is_captured)));
        }
        parsed.commands.sort_by_key(|command| command.start);
        parsed
    }
}

/// Whether a list of words, separated by spaces, has this one.
pub fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether this is one command whose standard output goes to a file.
fn writes(node: Node, line: &str) -> bool {
    node.kind() == "redirected_statement"
        && node.child_by_field_name("body").is_some_and(|body| body.kind() == "command")
        && (node.children_by_field_name("redirect", &mut node.walk()))
            .any(|redirect| line[redirect.byte_range()].starts_with('>'))
}

fn command(node: Node, line: &str, pipeline: Option<usize>, is_captured: bool) -> Option<Command> {
    let name = node.child_by_field_name("name")?;
    let unquoted = |word: Node| {
        let written = &line[word.byte_range()];
        shlex::split(written).map_or_else(|| written.to_owned(), |parts| parts.concat())
    };
    let mut cursor = node.walk();
    let arguments = node.children_by_field_name("argument", &mut cursor);
    let written = &line[name.byte_range()];
    Some(Command {
        start: name.start_byte(),
        name: (!written.contains(['$', '`', '*', '?', '[', '{'])).then(|| unquoted(name)),
        words: unwrapped([name].into_iter().chain(arguments).map(unquoted).collect()),
        pipeline: pipeline.unwrap_or(node.start_byte()),
        is_captured,
    })
}

fn unwrapped(mut words: Vec<String>) -> Vec<String> {
    let base = |word: &str| Path::new(word).file_name().unwrap_or_default().display().to_string();
    let is_preamble = |word: &String| {
        lists(WRAPPERS, &base(word))
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            || word.contains('=')
    };
    if lists(WRAPPERS, &base(&words[0])) {
        words.drain(..words.iter().position(|word| !is_preamble(word)).unwrap_or(0));
    }
    words[0] = base(&words[0]);
    words
}
