//! Every figure that a digest prints, against a count of the events that the log was written from.

use fastrand::Rng;
use jiff::civil::{DateTime, date};
use jiff::{SignedDuration, ToSpan};
use regex::Regex;

use crate::sandbox::Sandbox;

const CLOCKS: [&str; 8] = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M:%S,250",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "[%d/%b/%Y:%H:%M:%S +0530]",
    "%b %e %H:%M:%S",
    "%d.%m.%Y %H:%M:%S",
    "ts=%Y-%m-%dT%H:%M:%S.125-07:00",
];
/// The routine level and the error level, each with what stands around it.
const LEVELS: [[&str; 2]; 5] = [
    ["INFO", "ERROR"],
    ["[info]", "[error]"],
    ["level=info", "level=error"],
    ["app.INFO:", "app.ERROR:"],
    ["INF", "ERR"],
];
const DURATIONS: [fn(u32) -> String; 3] = [
    |ms| format!("{ms}ms"),
    |ms| if ms < 1000 { format!("{ms}") } else { format!("{},{:03}", ms / 1000, ms % 1000) },
    |ms| match ms {
        ..1000 => format!("{ms}ms"),
        1000..60_000 => format!("{}s", f64::from(ms) / 1000.0),
        _ => format!("{}m{}s", ms / 60_000, f64::from(ms % 60_000) / 1000.0),
    },
];
const ROUTES: [&str; 3] = ["/find", "/pay", "/ship"];
const TIMEOUT: u32 = 90_500;

struct Event {
    time: DateTime,
    is_error: bool,
    shop: String,
    route: &'static str,
    ms: u32,
}

/// An afternoon with one pause, one slow route, and an outage of one shop.
fn events(rng: &mut Rng) -> Vec<Event> {
    let mut time = date(2030, 5, rng.i8(1..28)).at(rng.i8(11..14), rng.i8(0..60), 0, 0);
    let (outage, pause) = (rng.usize(100..400), rng.usize(600..800));
    let event = |at: usize| {
        time += if at == pause { 25.minutes() } else { rng.i32(1..9).seconds() };
        let is_outage = (outage..outage + 120).contains(&at) && rng.bool();
        let route = ROUTES[rng.usize(..3)];
        let usual = if route == "/pay" { rng.u32(800..1500) } else { rng.u32(100..300) };
        Event {
            time,
            is_error: is_outage || at % 170 == 30,
            shop: format!("shop-{}", if is_outage { 7 } else { rng.u8(1..10) }),
            route,
            ms: [rng.u32(100..300), usual, TIMEOUT]
                [usize::from(at > 0) + usize::from(at % 200 == 99)],
        }
    };
    (0..900).map(event).collect()
}

fn median<'a>(events: impl Iterator<Item = &'a Event>) -> u32 {
    let mut all: Vec<u32> = events.map(|event| event.ms).collect();
    all.sort_unstable();
    all[(all.len() - 1) / 2]
}

fn clock(time: DateTime) -> String {
    time.strftime("%H:%M:%S").to_string()
}

/// The groups of every match. The pattern has to match at least once.
fn found<'a, const N: usize>(pattern: &str, text: &'a str) -> Vec<[&'a str; N]> {
    let matches = Regex::new(pattern).unwrap();
    let all: Vec<_> = matches.captures_iter(text).map(|groups| groups.extract().1).collect();
    assert!(!all.is_empty(), "no {pattern} in\n{text}");
    all
}

#[test]
fn every_figure_is_true_however_times_levels_and_numbers_are_spelled() {
    let sandbox = Sandbox::new();
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed as u64);
        let events = events(&mut rng);
        let (stamp, levels, spell) = (CLOCKS[seed % 8], LEVELS[seed % 5], DURATIONS[seed % 3]);
        let line = |event: &Event| {
            let Event { time, shop, route, .. } = event;
            let (time, level) = (time.strftime(stamp), levels[usize::from(event.is_error)]);
            match event.is_error {
                true => format!("{time} {level} upstream hung up shop={shop}\n"),
                false => format!(
                    "{time} {level} served despite an ERROR shop={shop} route={route} took={}\n",
                    spell(event.ms)
                ),
            }
        };
        let digest = sandbox.text(&[], events.iter().map(line).collect::<String>());
        check_overview(&digest, &events, stamp);
        check_errors(&digest, &events);
        check_numbers(&digest, &events, spell);
    }
}

fn check_overview(digest: &str, events: &[Event], stamp: &str) {
    let stamp = stamp.trim_start_matches("ts=").trim_matches(['[', ']']);
    let [first, last] = [&events[0], &events[events.len() - 1]].map(|it| it.time.strftime(stamp));
    assert!(digest.contains(&format!("\n{first} to {last}; level ")), "{digest}");
    let errors = events.iter().filter(|event| event.is_error).count();
    let counts = [errors, events.len() - errors].map(|count| count.to_string());
    assert_eq!(
        found(r"; level \S+ ×(\d+), \S+ ×(\d+)\n", digest),
        [counts.each_ref().map(|it| &**it)]
    );
    let is_pause =
        |pair: &&[Event]| pair[1].time.duration_since(pair[0].time) > SignedDuration::from_mins(1);
    let pause = events.windows(2).find(is_pause).unwrap();
    let [from, to] = [clock(pause[0].time), clock(pause[1].time)];
    assert_eq!(found(r"silent (\S+)\.\.(\S+)", digest), [[&*from, &*to]], "{digest}");
}

fn check_errors(digest: &str, events: &[Event]) {
    let (errors, routine): (Vec<&Event>, Vec<&Event>) = events.iter().partition(|it| it.is_error);
    let [[count, entry]] = found(r"(?m)^ ?×(\d+) (.*upstream hung up.*)", digest)[..] else {
        panic!("{digest}")
    };
    assert_eq!(count, errors.len().to_string());
    let [first, last] = [errors[0], errors[errors.len() - 1]].map(|event| clock(event.time));
    assert_eq!(found(r"@([\d:]+)\.\.([\d:]+)", entry), [[&*first, &*last]]);
    for [count, from, to] in found(r"(\d+) of them ([\d:]+)\.\.([\d:]+)", entry) {
        let within = errors.iter().filter(|event| (from..=to).contains(&&*clock(event.time)));
        assert_eq!(count, within.count().to_string(), "{entry}");
    }
    let of_shop =
        |events: &[&Event], shop: &str| events.iter().filter(|it| it.shop == shop).count();
    for [shop, count] in found(r"(shop-\d) ×(\d+)", entry) {
        assert_eq!(count, of_shop(&errors, shop).to_string(), "{entry}");
    }
    let percent = (100.0 * of_shop(&routine, "shop-7") as f64 / routine.len() as f64).round();
    assert_eq!(
        found(r"(\S+) is in \d+% of these lines but in (\d+)% of routine", entry),
        [["shop-7", &*percent.to_string()]]
    );
}

fn check_numbers(digest: &str, events: &[Event], spell: fn(u32) -> String) {
    let routine = || events.iter().filter(|event| !event.is_error);
    let [[said]] = found(r"took=<(.*?)>", digest)[..] else { panic!("{digest}") };
    let lowest = routine().map(|event| event.ms).min().unwrap();
    assert!(said.starts_with(&format!("{}..{}, ", spell(lowest), spell(TIMEOUT))), "{said}");
    assert_eq!(found(r"median (\d+)", said), [[&*median(routine()).to_string()]], "{said}");
    let timeouts = routine().filter(|event| event.ms == TIMEOUT).count();
    assert!(said.contains(&format!("highest {} ×{timeouts}", spell(TIMEOUT))), "{said}");
    for [route, ms] in found(r"(/\w+) (\d+)", said) {
        assert_eq!(
            ms,
            median(routine().filter(|event| event.route == route)).to_string(),
            "{said}"
        );
    }
}

#[test]
fn no_silence_is_invented_at_midnight_or_at_a_change_of_offset() {
    let start = date(2030, 3, 3).at(20, 0, 0, 0);
    let day_first =
        |at: i32| (start + (5 * at).minutes()).strftime("%d/%m/%Y %H:%M:%S").to_string();
    let summer = |at: i32| {
        let offset = 1 + i32::from(at >= 600);
        format!("{}+0{offset}:00", start + (at + 3600 * offset).seconds())
    };
    let spans = [
        format!("{} to {}", day_first(0), day_first(1199)),
        "2030-03-03T20:00:00Z to 2030-03-03T20:19:59Z".into(),
    ];
    for (stamp, span) in [&day_first as &dyn Fn(i32) -> String, &summer].into_iter().zip(spans) {
        let log: String =
            (0..1200).map(|at| format!("{} INFO polled box {at}\n", stamp(at))).collect();
        let digest = Sandbox::new().text(&[], log);
        assert!(digest.contains(&format!("{span}; level")), "{digest}");
        assert!(!digest.contains("silent"), "{digest}");
    }
}

#[test]
fn ids_ports_and_versions_get_no_median() {
    let mut rng = Rng::with_seed(2);
    let line = |at| {
        let (user, port, minor) = (rng.u16(1..900), rng.u16(1024..), rng.u8(1..14));
        format!(
            "{} INFO hello user_id={user} port {port} client 1.{minor}\n",
            crate::inputs::stamp(at)
        )
    };
    let digest = Sandbox::new().text(&[], (0..900).map(line).collect::<String>());
    assert!(digest.contains("×900") && !digest.contains("median"), "{digest}");
}
