//! Compiles `src/rules/*.toml` into the automata that `src/rules/automaton.rs` runs.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

/// An automaton finds up to this many patterns at once, one for each bit of a cell.
const PATTERNS: usize = 16;
/// Patterns that can match in mid-line multiply one another's states. Rules whose automaton would
/// take more bytes than this to build are parted between two.
const SIZE_LIMIT: usize = 400_000;
/// Is added to a next state in which some pattern has matched.
const HAS_MATCHED: u16 = 1 << 15;
const KEYS: [&str; 8] =
    ["id", "label", "marks", "pattern", "unless", "needs", "matches", "rejects"];

struct Rule {
    subject: String,
    table: toml::Table,
}

impl Rule {
    fn text(&self, key: &str) -> Option<&str> {
        self.table.get(key).map(|value| value.as_str().expect("this key of a rule holds a string"))
    }

    fn list(&self, key: &str) -> Vec<&str> {
        let values = self.table.get(key).and_then(toml::Value::as_array);
        values.into_iter().flatten().filter_map(toml::Value::as_str).collect()
    }

    /// Its pattern, and then its exception if it has one.
    fn patterns(&self) -> Vec<&str> {
        ["pattern", "unless"].into_iter().filter_map(|key| self.text(key)).collect()
    }

    /// An automaton of such rules alone gives up on most lines after a few bytes.
    fn is_quick_to_reject(&self) -> bool {
        let is_anchored = |pattern: &str| {
            syntax::parse(pattern)
                .is_ok_and(|it| it.properties().look_set_prefix().contains_anchor())
        };
        self.patterns().iter().all(|it| is_anchored(it) && !it.contains(".*"))
    }

    fn source(&self) -> String {
        let label = self.text("label").map_or("Content".to_owned(), camel_case);
        let marks: String = self
            .list("marks")
            .iter()
            .map(|it| format!(".with(Mark::{})", camel_case(it)))
            .collect();
        format!(
            "Rule {{ id: {:?}, #[cfg(test)] subject: Subject::{}, label: Label::{label}, marks: Marks::NONE{marks}, \
             pattern: {:?}, needs: {:?}, #[cfg(test)] examples: [&{:?}, &{:?}] }},\n",
            self.text("id").expect("a rule has an id"),
            camel_case(&self.subject),
            self.text("pattern").expect("a rule has a pattern"),
            self.text("needs"),
            self.list("matches"),
            self.list("rejects"),
        )
    }
}

pub fn write(out: &Path) -> io::Result<()> {
    let rules = read(Path::new("src/rules"))?;
    let mut code = format!("static RULES: [Rule; {}] = [\n", rules.len());
    code.extend(rules.iter().map(Rule::source));
    code += "];\nstatic AUTOMATA: &[Automaton] = &[\n";
    let mut batches = batches(&rules);
    while let Some(mut batch) = batches.pop() {
        let (mut patterns, mut owners, mut exceptions) = (Vec::new(), Vec::new(), 0_u16);
        for &at in &batch {
            if rules[at].text("unless").is_some() {
                exceptions |= 1 << (patterns.len() + 1);
            }
            patterns.extend(rules[at].patterns());
            owners.resize(patterns.len(), at);
        }
        let dfa = match determinize(&patterns) {
            Ok(dfa) => dfa,
            Err(error) if error.is_size_limit_exceeded() && batch.len() > 1 => {
                batches.extend([batch.split_off(batch.len() / 2), batch]);
                continue;
            }
            Err(error) => panic!("{patterns:#?}: {error:?}"),
        };
        let (nth, (classes, width, cells)) = (batch[0], tables(&dfa));
        fs::write(out.join(format!("automaton_{nth}")), cells)?;
        code += &format!(
            "Automaton {{ subject: Subject::{}, rules: &{owners:?}, exceptions: {exceptions}, \
             classes: {classes:?}, width: {width}, \
             cells: include_bytes!(concat!(env!(\"OUT_DIR\"), \"/automaton_{nth}\")) }},\n",
            camel_case(&rules[batch[0]].subject),
        );
    }
    fs::write(out.join("rules.rs"), code + "];\n")
}

fn read(folder: &Path) -> io::Result<Vec<Rule>> {
    let mut paths = folder.read_dir()?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "toml"));
    paths.sort();
    let mut rules = Vec::new();
    for path in paths {
        let file: toml::Table = (fs::read_to_string(&path)?.parse())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let subject = file.get("subject").and_then(toml::Value::as_str).unwrap_or("line");
        for table in file["rule"].as_array().into_iter().flatten().filter_map(|it| it.as_table()) {
            let unknown = table.keys().find(|key| !KEYS.contains(&key.as_str()));
            assert!(unknown.is_none(), "{}: unknown key {unknown:?}", path.display());
            rules.push(Rule { subject: subject.to_owned(), table: table.clone() });
        }
    }
    Ok(rules)
}

/// The indices of the rules that share each automaton.
fn batches(rules: &[Rule]) -> Vec<Vec<usize>> {
    let sort = |at: usize| (&rules[at].subject, rules[at].is_quick_to_reject());
    let mut order: Vec<usize> = (0..rules.len()).collect();
    order.sort_by_key(|&at| sort(at));
    let (mut batches, mut room): (Vec<Vec<usize>>, usize) = (Vec::new(), 0);
    for at in order {
        let size = rules[at].patterns().len();
        match batches.last_mut() {
            Some(batch) if size <= room && sort(batch[0]) == sort(at) => batch.push(at),
            _ => {
                batches.push(vec![at]);
                room = PATTERNS;
            }
        }
        room -= size;
    }
    batches
}

fn determinize(patterns: &[&str]) -> Result<dense::DFA<Vec<u32>>, Box<dense::BuildError>> {
    let config = dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Unanchored);
    dense::Builder::new()
        .configure(config.accelerate(false).dfa_size_limit(Some(SIZE_LIMIT)))
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false))
        .build_many(patterns)
        .map_err(Box::new)
}

/// Each byte's class, the cells in a row, and a row for each state: the next state for each class,
/// the patterns that match if the text ends here, and those that matched a byte ago.
fn tables(dfa: &dense::DFA<Vec<u32>>) -> (Vec<u8>, usize, Vec<u8>) {
    let classes: Vec<u8> = (0..=u8::MAX).map(|byte| dfa.byte_classes().get(byte)).collect();
    let mut examples: Vec<u8> = (0..=u8::MAX).collect();
    examples.dedup_by_key(|byte| classes[usize::from(*byte)]);
    let matched = |state| {
        let count = if dfa.is_match_state(state) { dfa.match_len(state) } else { 0 };
        (0..count).map(|nth| 1_u16 << dfa.match_pattern(state, nth).as_usize()).sum::<u16>()
    };
    let first = dfa.start_state(&start::Config::new().anchored(Anchored::No)).expect("it has one");
    let (mut states, mut numbers) = (vec![first], HashMap::from([(first, 0_u16)]));
    let (mut cells, mut done) = (Vec::new(), 0);
    while let Some(&state) = states.get(done) {
        for next in examples.iter().map(|&byte| dfa.next_state(state, byte)) {
            if dfa.is_dead_state(next) {
                cells.push(u16::MAX);
                continue;
            }
            let number = *numbers.entry(next).or_insert_with(|| {
                states.push(next);
                assert!(
                    states.len() < usize::from(HAS_MATCHED),
                    "these patterns have too many states"
                );
                states.len() as u16 - 1
            });
            cells.push(if matched(next) == 0 { number } else { number + HAS_MATCHED });
        }
        cells.extend([matched(dfa.next_eoi_state(state)), matched(state)]);
        done += 1;
    }
    (classes, examples.len() + 2, cells.iter().flat_map(|cell| cell.to_le_bytes()).collect())
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
