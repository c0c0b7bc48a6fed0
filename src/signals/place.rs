//! A place in a file, as tools spell it: `a.c:3:14`, `a.ts(3,14)`, `A.java:[3,14]`.

/// What parts a path, on Unix and on Windows. Either kind of output may be read on any system.
pub const SEPARATORS: [char; 2] = ['/', '\\'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    pub file: &'a str,
    /// What follows the file's name, such as `:3:14`.
    pub position: &'a str,
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// The place that this word is, less the brackets and punctuation around it.
pub fn of(word: &str) -> Option<Place<'_>> {
    let word = word.trim_start_matches(['(', '[', '"', '\'']);
    let word = word.strip_prefix("file://").unwrap_or(word);
    let name_end = word.bytes().enumerate().position(|(at, byte)| {
        let mut after = word.bytes().skip(at + 1).skip_while(|&next| next == b'[');
        matches!(byte, b':' | b'(') && after.next().is_some_and(|next| next.is_ascii_digit())
    })?;
    let (file, rest) = word.split_at(name_end);
    let mut position = rest.split(|c: char| !c.is_ascii_digit() && !":,()[]".contains(c)).next()?;
    // A closing bracket belongs to the position only if its opening one does.
    let closers: &[char] =
        if position.contains(['(', '[']) { &[':', ','] } else { &[':', ',', ')', ']'] };
    position = position.trim_end_matches(closers);
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension = extension.len() <= 7
        && extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_call = position.starts_with('(')
        && !position.contains(',')
        && !file.contains(SEPARATORS)
        && !rest.ends_with(':');
    let is_script = file.contains(SEPARATORS) && position.matches(':').count() == 2;
    ((has_extension || is_script) && !is_call && !file.contains("://"))
        .then_some(Place { file, position })
}

/// The place that the line opens with.
pub fn leading(line: &str) -> Option<Place<'_>> {
    of(line.split_ascii_whitespace().next()?)
}

/// Whether any of the line's first words is a place, or it gives a line's number in words.
pub fn is_in(line: &str) -> bool {
    let words = || line.split_ascii_whitespace().take(24);
    let is_line = |(word, next): (&str, &str)| {
        (word == "line" || word.ends_with(":line"))
            && next.starts_with(|c: char| c.is_ascii_digit())
    };
    words().any(|word| of(word).is_some()) || words().zip(words().skip(1)).any(is_line)
}

/// Whether the word is a bare `12:5`, which belongs to a file that is named above it.
pub fn is_position(word: &str) -> bool {
    let numbers = word.trim_end_matches(':').split_once(':');
    numbers.is_some_and(|(line, column)| {
        !line.starts_with('0') && line.parse::<u32>().is_ok() && column.parse::<u32>().is_ok()
    })
}

/// The line without the number that `cat -n`, `grep -n` or an agent's file tool puts before it.
pub fn unnumbered(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(' ');
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_number = rest.len() < numbered.len();
    if has_number { rest.strip_prefix(['\t', '→', ':', '-']) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_read_in_each_spelling() {
        for (word, file, position) in [
            ("src/a.c:3:14:", "src/a.c", ":3:14"),
            ("a.ts(3,14):", "a.ts", "(3,14)"),
            ("/x/A.java:[3,14]", "/x/A.java", ":[3,14]"),
            ("(lib/é.js:8:2)", "lib/é.js", ":8:2"),
            (r"C:\src\a.cpp(12)", r"C:\src\a.cpp", "(12)"),
            ("bin/run:3:1:", "bin/run", ":3:1"),
            ("./a_spec.rb:12:in", "./a_spec.rb", ":12"),
        ] {
            assert_eq!(of(word), Some(Place { file, position }), "{word}");
        }
        for word in ["10.0.0.1:80", "12:30:01", "https://a.example:8080/x", "math.sqrt(4)", "a.py"]
        {
            assert_eq!(of(word), None, "{word}");
        }
    }
}
