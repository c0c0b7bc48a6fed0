//! The calls in a script. Codex's models call their tools from JavaScript, as in
//! `text((await tools.exec_command({cmd: "make"})).output)`.

use crate::text::Slice;

/// The tools that take a command line, and the names that it may have.
const SHELLS: [&str; 3] = ["exec_command", "shell_command", "shell"];
const COMMAND_KEYS: [&str; 2] = ["cmd", "command"];

#[derive(Debug, PartialEq)]
pub struct Scripted {
    pub tool: String,
    pub line: Option<String>,
}

#[derive(PartialEq)]
enum Token<'s> {
    Word(&'s str),
    Mark(char),
    /// A string's value, or `None` if the script works it out.
    Text(Option<String>),
}

/// Every call that the script makes, or `None` if only running it would tell.
pub fn calls(script: &str) -> Option<Vec<Scripted>> {
    use Token::{Mark, Word};
    let (tokens, mut calls) = (tokens(script)?, Vec::new());
    for at in (0..tokens.len()).filter(|&at| tokens[at] == Word("tools")) {
        let [Mark('.'), Word(tool), Mark('('), arguments @ ..] = &tokens[at + 1..] else {
            return None;
        };
        let line = if SHELLS.contains(tool) { Some(command(arguments)?) } else { None };
        calls.push(Scripted { tool: (*tool).to_owned(), line });
    }
    (!calls.is_empty()).then_some(calls)
}

/// The command in the object that these tokens start with, if it is one plain string.
fn command(tokens: &[Token]) -> Option<String> {
    use Token::{Mark, Text, Word};
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        let is_key = match token {
            Mark('{' | '[' | '(') => {
                depth += 1;
                false
            }
            Mark('}' | ']' | ')') => {
                depth -= 1;
                false
            }
            Word(key) => COMMAND_KEYS.contains(key),
            Text(Some(key)) => COMMAND_KEYS.contains(&key.as_str()),
            _ => false,
        };
        match &tokens[at + 1..] {
            _ if depth <= 0 => return None,
            [Mark(':'), Text(line), Mark(',' | '}'), ..] if is_key && depth == 1 => {
                return line.clone();
            }
            _ => {}
        }
    }
    None
}

/// Gives `None` if a string does not end, as when a regular expression holds a quote.
fn tokens(script: &str) -> Option<Vec<Token<'_>>> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut tokens, mut rest) = (Vec::new(), script.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            rest.find("*/")? + 2
        } else if "'\"`".contains(first) {
            let (value, length) = string(rest, first)?;
            let is_computed = first == '`' && rest.span(..length).contains("${");
            if is_computed && value.contains("tools.") {
                return None;
            }
            tokens.push(Token::Text((!is_computed).then_some(value)));
            length
        } else if is_in_word(first) {
            let length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            tokens.push(Token::Word(rest.span(..length)));
            length
        } else {
            tokens.push(Token::Mark(first));
            first.len_utf8()
        };
        rest = rest.span(length..).trim_start();
    }
    Some(tokens)
}

/// The value of the string that the text starts with, and its length as written. Escapes by
/// number stay as they are, as they cannot change which program runs on which file.
fn string(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut value, mut letters) = (String::new(), text.char_indices().skip(1));
    loop {
        match letters.next()? {
            (at, letter) if letter == quote => return Some((value, at + 1)),
            (_, '\n') if quote != '`' => return None,
            (_, '\\') => match letters.next()?.1 {
                'n' => value.push('\n'),
                't' => value.push('\t'),
                '\n' => {}
                letter @ ('u' | 'x') => value.extend(['\\', letter]),
                letter => value.push(letter),
            },
            (_, letter) => value.push(letter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_read_only_from_plain_strings() {
        let script = r#"// it's tools.x()
            const [a, b] = await Promise.all([
                tools.exec_command({env: {cmd: "no"}, "cmd": 'grep \'tools.\' a\nmake'}),
                tools.mcp__ci__logs({}), tools.exec_command({cmd: `cat "a b"`, tty: true})]);"#;
        let lines: Vec<_> = calls(script).unwrap().into_iter().map(|call| call.line).collect();
        assert_eq!(lines, [Some("grep 'tools.' a\nmake".into()), None, Some("cat \"a b\"".into())]);
        for script in [
            "tools.exec_command({cmd: `cat ${file}`})",
            "tools.exec_command({cmd: 'make ' + target})",
            "tools.exec_command({cmd}); f({cmd: 'make'})",
            "tools.exec_command(options)",
            "const {exec_command: run} = tools; run({cmd: 'make'})",
            "tools.exec_command({cmd: 'make'}); text(`${await tools.read_file(a)}`)",
            "text(load('kept'))",
        ] {
            assert_eq!(calls(script), None, "{script}");
        }
    }
}
