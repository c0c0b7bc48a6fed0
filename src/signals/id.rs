//! Whether values name something and measure nothing. A median of such values says nothing.

use super::number;

/// A shape that fewer values share may be chance.
const ENOUGH: usize = 4;
/// The ports that Linux and IANA hand out to clients.
const CLIENT_PORTS: std::ops::RangeInclusive<u64> = 32_768..=65_535;

/// Whether one value is a name by its own shape: a hash, a UUID, an address, a version with two
/// dots, or a padded or very long number.
pub fn is_name(value: &str) -> bool {
    let bare = value.strip_prefix("0x").or_else(|| value.strip_prefix('v')).unwrap_or(value);
    bare.len() > 2
        && bare.bytes().any(|byte| byte.is_ascii_digit())
        && bare.bytes().all(|byte| byte.is_ascii_hexdigit() || b"-.:".contains(&byte))
        && number::parse(value).is_none()
        && !super::time::is_time(value)
}

/// Whether a sample of a field's values, in order of arrival, are names.
pub fn are_names(values: &[&str]) -> bool {
    let wholes: Option<Vec<u64>> = values.iter().map(|value| whole(value)).collect();
    match wholes {
        Some(wholes) if wholes.is_empty() => false,
        Some(wholes) => are_statuses(&wholes) || are_serials(&wholes) || are_ports(&wholes),
        None => {
            // Some of any set of padded or hex ids happen to look like plain numbers.
            let names = values.iter().filter(|value| is_name(value)).count();
            names * 4 > values.len() || are_versions(values)
        }
    }
}

/// Whether a key's last word is one that by convention holds names: `id`, `user_id`, `exitCode`.
pub fn is_key(key: &str) -> bool {
    let names = [
        "id", "ids", "pid", "ppid", "tid", "uid", "gid", "uuid", "port", "code", "errno", "version",
    ];
    names.iter().any(|name| {
        let split = key.len().checked_sub(name.len()).and_then(|at| key.split_at_checked(at));
        split.is_some_and(|(before, last)| {
            let is_camel =
                last.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase);
            last.eq_ignore_ascii_case(name) && (is_camel || !before.ends_with(char::is_alphabetic))
        })
    })
}

/// Whether a key is a thing of which there are many, so that a whole number after it says which.
pub fn is_thing(key: &str) -> bool {
    let things = "account block customer invoice job node order partition session shard task \
        tenant thread ticket transaction txn user worker";
    things.split_ascii_whitespace().any(|thing| key.eq_ignore_ascii_case(thing))
}

/// Whether a key holds the id that ties together the lines of one request.
pub fn is_tracer_key(key: &str) -> bool {
    let letters: String = key.to_ascii_lowercase().replace(['_', '-', '.'], "");
    let names = ["trace", "traceid", "span", "spanid", "requestid", "reqid", "correlationid"];
    names.iter().any(|name| letters.ends_with(name))
}

/// Whether a value is a UUID, or a hash of at least 64 bits.
pub fn is_random(value: &str) -> bool {
    value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

fn whole(value: &str) -> Option<u64> {
    number::parse(value).and_then(|_| value.parse().ok())
}

fn are_statuses(numbers: &[u64]) -> bool {
    let is_status =
        |number: &u64| matches!(number, 101 | 200..=207 | 301..=308 | 400..=431 | 499..=504);
    numbers.contains(&200) && numbers.iter().all(is_status)
}

/// Whether the numbers count up one at a time, or are long and all of one width.
fn are_serials(numbers: &[u64]) -> bool {
    let counts_up = numbers.windows(2).all(|pair| pair[1] == pair[0] + 1);
    let width = |number: &u64| number.checked_ilog10().unwrap_or(0) + 1;
    // Round numbers are amounts.
    let is_long = width(&numbers[0]) >= 5 && numbers.iter().any(|number| number % 100 != 0);
    let is_one_width = numbers.iter().all(|number| width(number) == width(&numbers[0]));
    is_long && is_one_width || counts_up && numbers.len() >= ENOUGH && numbers[0] <= 1
}

fn are_ports(numbers: &[u64]) -> bool {
    let clients = numbers.iter().filter(|number| CLIENT_PORTS.contains(number)).count();
    clients >= ENOUGH
        && clients * 3 > numbers.len() * 2
        && numbers.iter().all(|number| number <= CLIENT_PORTS.end())
}

/// Whether values such as `1.9` and `1.10` stand together. A program that prints fractions either
/// pads them all to one length or leaves no zero at the end.
fn are_versions(values: &[&str]) -> bool {
    let minors = values.iter().map(|value| {
        number::plain(value)?;
        let (_, minor) = value.split_once('.')?;
        Some(minor).filter(|minor| minor.len() <= 2)
    });
    minors.collect::<Option<Vec<_>>>().is_some_and(|minors| {
        minors.iter().any(|minor| minor.len() == 1)
            && minors.iter().any(|minor| minor.len() == 2 && minor.ends_with('0'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(values: &str) -> bool {
        are_names(&values.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn names_are_told_from_measures_by_shape() {
        for names in [
            "48213 90417 11873",
            "007 012 130",
            "9f86d08 1234567 c0ffee1",
            "1.9 1.10 1.11",
            "200 404 200 503",
            "1 2 3 4 5",
            "51234 40022 2222 60001 33010",
            "10.0.0.1 10.0.0.2",
        ] {
            assert!(judged(names), "{names}");
        }
        for measures in
            ["12 935 10 4100", "0.5 1.25 3.0", "1.10 2.35", "30000 60000", "3ms 4ms", "200 213 187"]
        {
            assert!(!judged(measures), "{measures}");
        }
    }

    #[test]
    fn only_a_whole_last_word_makes_a_key_an_id() {
        assert!(["id", "user_id", "userId", "requestID", "http.port"].into_iter().all(is_key));
        assert!(!["paid", "VALID", "report", "id_count", "é"].into_iter().any(is_key));
    }
}
