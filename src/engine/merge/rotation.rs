//! Finds the files that are one log before and after its rotations, and makes them one source.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{Log, names};

/// The lines on both sides of a rotation may be out of order by this many seconds.
const JITTER: i64 = 5;

/// A name, a count or a date, and perhaps an extension.
static ROTATED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let date = r"[-_.]20[0-9]{2}-?[01][0-9]-?[0-3][0-9][-_.T0-9]*?";
    Regex::new(&format!(r"^(?:(.+?){date}|(.*[^0-9])\.(?<count>[0-9]{{1,3}}))(\.[a-z]+)?$")).ok()
});

/// Gives each log its source. They must be in the order of their first times.
pub fn name_sources(logs: &mut [Log]) {
    let mut sets: HashMap<PathBuf, Vec<usize>> = HashMap::default();
    for (at, log) in logs.iter().enumerate().filter(|(_, log)| !log.is_empty()) {
        sets.entry(unrotated(&log.path)).or_default().push(at);
    }
    sets.retain(|_, set| is_rotation(&set.iter().map(|&at| &logs[at]).collect::<Vec<_>>()));
    let source = |log: &Log| {
        let path = unrotated(&log.path);
        if sets.contains_key(&path) { path } else { log.path.clone() }
    };
    let sources: Vec<PathBuf> = logs.iter().map(source).collect();
    let mut paths: Vec<&Path> = sources.iter().map(PathBuf::as_path).collect();
    paths.sort();
    paths.dedup();
    let names: HashMap<&Path, String> = paths.iter().copied().zip(names(&paths)).collect();
    for (log, path) in logs.iter_mut().zip(&sources) {
        log.source.clone_from(&names[path.as_path()]);
    }
}

/// Whether these files, earliest first, are one log. Replicas such as `web.1` and
/// `web.2` write at the same time, or else start in the order of their numbers.
fn is_rotation(files: &[&Log]) -> bool {
    let follows = |pair: &[&Log]| {
        let times = pair[0].head_end.zip(pair[1].next_time);
        times.is_some_and(|(end, start)| end.seconds <= start.seconds + JITTER)
    };
    let counts: Option<Vec<u32>> = files.iter().map(|log| count(&log.path)).collect();
    let are_replicas = counts.is_some_and(|counts| counts.is_sorted());
    files.len() > 1 && files.windows(2).all(follows) && !are_replicas
}

/// The 2 of `app.log.2.gz`.
fn count(path: &Path) -> Option<u32> {
    ROTATED.as_ref()?.captures(&unpacked_name(path))?.name("count")?.as_str().parse().ok()
}

fn unpacked_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    [".gz", ".zst"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(&name).to_owned()
}

/// The path without what rotation adds: `app.log` for `app.log.2.gz` and `app-2031-03-09.log`.
fn unrotated(path: &Path) -> PathBuf {
    match ROTATED.as_ref() {
        Some(rotated) => {
            path.with_file_name(&*rotated.replace(&unpacked_name(path), "${1}${2}${4}"))
        }
        None => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_dates_come_off_a_name_and_the_number_of_a_replica_stays() {
        for (name, own) in [
            ("a/api.log.2.gz", "a/api.log"),
            ("syslog.1", "syslog"),
            ("api-1.log-20310309.zst", "api-1.log"),
            ("api.log.2031-03-09", "api.log"),
            ("api-2031-03-09T10-00-00.000.log", "api.log"),
            ("api.3.log", "api.log"),
            ("api-2.log", "api-2.log"),
            ("web-10.0.0.1.log", "web-10.0.0.1.log"),
        ] {
            assert_eq!(unrotated(Path::new(name)), Path::new(own));
        }
    }
}
