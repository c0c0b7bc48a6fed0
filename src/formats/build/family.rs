//! Sorts lines into families that differ only where lines of their kind always differ.
//!
//! Lines with the same first word and number of words form a group. A place in a group that
//! holds many words is a blank to fill. One that holds few is part of the phrase, so a rare word
//! there, such as a 404 among 200s, founds a family of its own.

use foldhash::HashMap;

use crate::signals::shape;

/// Words past this many do not tell families apart.
const PLACES: usize = 20;
/// A place with more different words than this is a blank.
const FEW: usize = 6;
/// A smaller group shows no pattern, and its lines go by their shapes.
const GROUP: usize = 8;
/// A word is odd if no more than one in this many lines of its group has it.
const ODD: usize = 25;

#[derive(Clone, Copy, Default)]
pub struct Member {
    pub family: u64,
    /// How many of the family come before this line, and how many it has in all.
    pub nth: usize,
    pub size: usize,
    /// Whether the line breaks the pattern of a large group.
    pub is_odd: bool,
    /// Whether its group is a fixed phrase with blanks, rather than a list of data.
    pub is_phrased: bool,
}

#[derive(Default)]
struct Group {
    size: usize,
    /// The words seen in each place with their counts, until there are more than a few.
    places: Vec<Vec<(u64, usize)>>,
}

pub fn of<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Vec<Member> {
    let keys: Vec<u64> = lines.clone().map(group_key).collect();
    let mut groups: HashMap<u64, Group> = HashMap::default();
    for &key in &keys {
        groups.entry(key).or_default().size += 1;
    }
    groups.retain(|_, group| group.size >= GROUP);
    for (line, key) in lines.clone().zip(&keys) {
        if let Some(group) = groups.get_mut(key) {
            group.add(line);
        }
    }
    let mut sizes: HashMap<u64, usize> = HashMap::default();
    let mut members: Vec<Member> = (lines.zip(&keys))
        .map(|(line, &key)| {
            let alone = || Member { family: shape::of(line), ..Member::default() };
            let member = groups.get(&key).map_or_else(alone, |group| group.member(key, line));
            let size = sizes.entry(member.family).or_default();
            *size += 1;
            Member { nth: *size - 1, ..member }
        })
        .collect();
    members.iter_mut().for_each(|member| member.size = sizes[&member.family]);
    members
}

impl Group {
    fn add(&mut self, line: &str) {
        for (at, word) in words(line).enumerate() {
            self.places.resize_with(self.places.len().max(at + 1), Vec::new);
            let place = &mut self.places[at];
            if place.len() <= FEW {
                let key = word_key(word);
                match place.iter_mut().find(|seen| seen.0 == key) {
                    Some(seen) => seen.1 += 1,
                    None => place.push((key, 1)),
                }
            }
        }
    }

    fn member(&self, key: u64, line: &str) -> Member {
        let mut member = Member { family: key, ..Member::default() };
        let (mut fixed, mut blanks) = (0, 0);
        for (word, place) in words(line).zip(&self.places) {
            if place.len() > FEW {
                blanks += 1;
                continue;
            }
            fixed += usize::from(place.len() <= 2 && is_plain(word));
            let key = word_key(word);
            if place.iter().any(|seen| seen.0 == key && seen.1 * ODD <= self.size) {
                member.family = member.family.rotate_left(9) ^ key;
                member.is_odd = true;
            }
        }
        // Lines that share only a word or two, as sentences do by chance, are not alike.
        if blanks > 3 && blanks > 2 * fixed {
            return Member { family: shape::of(line), ..Member::default() };
        }
        let opens_with_word = words(line)
            .take(2)
            .zip(&self.places)
            .any(|(word, place)| is_plain(word) && place.len() <= 2);
        Member { is_phrased: opens_with_word && fixed >= blanks.max(1), ..member }
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().take(PLACES)
}

fn is_plain(word: &str) -> bool {
    let word = word.trim_matches(['[', ']', ':', ',', '.']);
    word.len() > 1 && word.chars().all(char::is_alphabetic)
}

fn group_key(line: &str) -> u64 {
    let first = words(line).enumerate().take(3).find(|(_, word)| is_plain(word));
    // Paths and test names have no plain word, but those alike open alike.
    let stem = || {
        shape::of(
            line.split(|c: char| !c.is_alphanumeric())
                .find(|part| !part.is_empty())
                .unwrap_or(line),
        )
    };
    let opening = first.map_or_else(stem, |(at, word)| shape::of(word).wrapping_add(at as u64));
    opening.rotate_left(8) ^ words(line).count() as u64
}

/// Short numbers count as words, since they are often statuses.
fn word_key(word: &str) -> u64 {
    let value = word.rsplit('=').next().filter(|value| value.len() <= 3);
    value.and_then(|value| value.parse().ok()).unwrap_or_else(|| shape::of(word))
}
