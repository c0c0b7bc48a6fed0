//! The lines that say which version was installed of a package that a failure names. A run that
//! passed yesterday often fails for no other reason.

use foldhash::{HashMap, HashSet};

use crate::formats::build::read::{Line, Role};

/// The most lines that stay for this reason.
const MOST: usize = 3;
/// A longer line says more than a version.
const LINE_BYTES: usize = 200;

/// The last such line before the first failure for each package, latest first.
pub fn lines(lines: &[Line], is_failure: impl Fn(usize) -> bool) -> Vec<usize> {
    let failures: Vec<usize> = (0..lines.len()).filter(|&at| is_failure(at)).collect();
    let said = failures.iter().flat_map(|&at| words(lines[at].body()));
    let named: HashSet<String> =
        said.filter(|word| word.len() > 3).map(str::to_lowercase).collect();
    let mut found: HashMap<String, usize> = HashMap::default();
    for (at, line) in lines.iter().enumerate().take(failures.first().copied().unwrap_or(0)) {
        if matches!(line.role, Role::Plain | Role::Progress) && line.text.len() <= LINE_BYTES {
            let package = package(line.body()).map(str::to_lowercase);
            found.extend(package.filter(|package| named.contains(package)).zip(Some(at)));
        }
    }
    let mut found: Vec<usize> = found.into_values().collect();
    found.sort_unstable_by(|a, b| b.cmp(a));
    found.truncate(MOST);
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
}

/// The name in `numpy 2.1.0`, `+ next 16.3.0`, `Downloaded serde v1.0.9` or `left-pad@1.3.0`.
fn package(body: &str) -> Option<&str> {
    let parts = body.split([' ', '=', '@']).filter(|part| !part.is_empty());
    let is_version = |part: &str| {
        let numbers = part.trim_start_matches(['v', '(']).split('.');
        numbers.take_while(|number| number.starts_with(|c: char| c.is_ascii_digit())).count() >= 3
    };
    parts
        .clone()
        .zip(parts.skip(1))
        .take(3)
        .find(|(_, next)| is_version(next))
        .map(|(name, _)| name)
}
