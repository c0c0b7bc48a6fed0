use jiff::Timestamp;
use jiff::tz::Offset;

use super::*;

/// The placed time of each line that has one.
fn read(lines: &[impl AsRef<str>]) -> Vec<Time> {
    let lines: Vec<&str> = lines.iter().map(AsRef::as_ref).collect();
    let Some(clock) = Clock::learn(&lines) else { return Vec::new() };
    let mut calendar = Calendar::default();
    lines.iter().filter_map(|line| Some(calendar.place(&clock.find(line)?))).collect()
}

fn printed(lines: &[&str]) -> Vec<String> {
    read(lines).iter().map(Time::to_string).collect()
}

fn spelled(seconds: i64, offset: i32, format: &str) -> String {
    let zone = Offset::from_seconds(offset).unwrap().to_time_zone();
    let time = Timestamp::from_second(seconds).unwrap().to_zoned_datetime(zone);
    time.strftime(format).to_string()
}

const FRAMES: [(&str, &str); 6] = [
    ("", " INFO served"),
    ("[", "] served at 2020-01-01 00:00:00"),
    ("10.0.0.1 - - [", "] \"GET /\" 200"),
    ("api-1  | ", " wrote /var/dump-2020-01-01T00:00:00.tar"),
    ("{\"built\":\"2020-01-01T00:00:00Z\",\"at\":\"", "\",\"msg\":\"up\"}"),
    ("level=info ts=\"", "\" msg=up"),
];

#[test]
fn every_full_spelling_gives_the_instant_that_jiff_wrote() {
    let formats = [
        "%Y-%m-%dT%H:%M:%S%:z",
        "%Y-%m-%d %H:%M:%S.000 %z",
        "%d/%b/%Y:%H:%M:%S %z",
        "%a, %d %b %Y %H:%M:%S %z",
        "%a %b %e %H:%M:%S %z %Y",
        "%Y%m%dT%H%M%S%z",
        "%Y-%m-%d %H:%M:%S,000",
        "%Y/%m/%d - %H:%M:%S",
        "%Y-%m-%d-%H.%M.%S.000000",
        "%Y%m%d%H%M%S",
        "%b %d, %Y %-I:%M:%S %p",
        "%A, %B %-d, %Y %I:%M:%S %P",
        "%d-%b-%Y %H:%M:%S",
        "%d.%m.%Y %H:%M:%S",
        "%d/%m/%Y %H:%M:%S",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%s",
        "%s000",
        "%s.000",
        "%s000000000",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for format in formats {
        for (before, after) in FRAMES {
            let mut now = random.i64(1_100_000_000..2_500_000_000);
            let (mut lines, mut instants) = (Vec::new(), Vec::new());
            for _ in 0..60 {
                now += random.i64(DAY / 4..DAY);
                let offset = if format.contains('z') { random.i32(-44..=56) * 900 } else { 0 };
                lines.push(format!("{before}{}{after}", spelled(now, offset, format)));
                instants.push(now);
            }
            let found: Vec<i64> = read(&lines).iter().map(|time| time.seconds).collect();
            assert_eq!(found, instants, "{}", lines[0]);
        }
    }
}

#[test]
fn partial_dates_step_truly_over_midnight_and_new_year() {
    let formats = ["%b %e %H:%M:%S", "I%m%d %H:%M:%S.000", "%m-%d %H:%M:%S.000", "%H:%M:%S"];
    let mut random = fastrand::Rng::with_seed(2);
    for format in formats.into_iter().chain(["%d/%m/%y %H:%M:%S", "%y/%m/%d %H:%M:%S"]) {
        let mut now = "2030-12-29T00:00:00Z".parse::<Timestamp>().unwrap().as_second();
        let steps: Vec<i64> = (0..80).map(|_| random.i64(-60..DAY / 4)).collect();
        let mut lines = vec![spelled(now, 0, format) + " up"];
        for step in &steps {
            now += step;
            lines.push(spelled(now, 0, format) + " up");
        }
        let times = read(&lines);
        let found: Vec<i64> = times.windows(2).map(|two| two[1].seconds - two[0].seconds).collect();
        assert_eq!(found, steps, "{format}");
    }
}

#[test]
fn printing_gives_what_jiff_reads_as_the_same_instant() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let nanos = random.u32(0..1000) * 1000_u32.pow(random.u32(0..3));
        let (seconds, offset) = (random.i64(0..4_000_000_000), random.i32(-44..=56) * 900);
        let time = Time { seconds, nanos, offset: Some(offset), known: Known::Date };
        let theirs: Timestamp = time.to_string().parse().unwrap();
        assert_eq!(theirs, Timestamp::new(seconds, nanos as i32).unwrap());
        assert_eq!(parse(&time.to_string()), Some(time));
    }
}

#[test]
fn an_open_order_of_day_and_month_is_admitted() {
    let known = |lines: &[&str]| read(lines)[0].known;
    assert_eq!(known(&["03/04/2031 10:00:00 a", "03/04/2031 11:00:00 b"]), Known::UnsureDate);
    assert_eq!(
        printed(&["03/04/2031 23:59:00 a", "04/04/2031 00:01:00 b"]),
        ["2031-04-03T23:59:00", "2031-04-04T00:01:00"]
    );
    let clock = Clock::learn(&["12/04/2031 23:00:00 a"]).unwrap();
    let mut calendar = Calendar::default();
    let mut place = |line| calendar.place(&clock.find(line).unwrap()).seconds;
    let before = place("12/04/2031 23:59:00 a");
    assert_eq!(place("13/04/2031 00:01:00 b") - before, 120);
}

#[test]
fn a_leap_day_that_may_not_exist_is_no_sure_step() {
    let lines = ["Feb 28 23:59:00 a", "Mar  1 00:01:00 b"];
    let (clock, mut calendar) = (Clock::learn(&lines).unwrap(), Calendar::default());
    for line in lines {
        calendar.place(&clock.find(line).unwrap());
    }
    assert!(!calendar.is_sure());
}

#[test]
fn times_in_names_messages_and_meters_are_not_the_events() {
    for lines in [
        ["copied db-2031-03-09T14:03:09.sql", "copied db-2031-03-09T14:04:09.sql"],
        ["20310309_140309.jpg 12 kB", "20310309_140409.jpg 14 kB"],
        ["5 80M 5 4M 0 0 9k 0 10:00:09 0:00:01 10:00:08 9k", "0 0 0 --:--:-- 0:00:02 --:--:-- 0"],
        ["eth0 00:11:22:33:44:55 up", "eth1 00:11:22:33:44:56 up"],
    ] {
        assert_eq!(printed(&lines), [""; 0]);
    }
    let mut lines = vec!["2031-03-09 14:03:09 GET /"; 30];
    lines.push("Expires: Sun, 09 Mar 2041 00:00:00 GMT");
    assert_eq!(read(&lines).len(), 30);
}

#[test]
fn values_are_times_only_as_a_whole() {
    for (value, iso) in [
        ("2031-03-09", "2031-03-09T00:00:00"),
        ("March 9, 2031", "2031-03-09T00:00:00"),
        ("2031-03-09 14:03", "2031-03-09T14:03:00"),
        ("2031-03-09 14:03:09.12 CEST", "2031-03-09T14:03:09.120+02:00"),
        ("2031-03-09 14:03:09+05", "2031-03-09T14:03:09+05:00"),
        ("12:03:09 AM", "00:03:09"),
        ("Mar  9 14:03:09", "0000-03-09T14:03:09"),
    ] {
        assert_eq!(parse(value).unwrap().to_string(), iso);
    }
    for value in ["", "1.2.30", "10.0.12.1", "2031-02-30", "3/12", "May", "2031-03-09 x", "1999"] {
        assert!(!is_time(value), "{value}");
    }
    let column = parse_all(&["01/02/2031", "13/02/2031"]).unwrap();
    assert_eq!(column[1].seconds - column[0].seconds, 12 * DAY);
}

#[test]
fn any_text_is_read_without_a_panic_and_spans_are_whole_characters() {
    let pieces = ["2031", "03", "9", "-", ":", "/", " ", "T", "Z", "+", "Mar", "µ", "\"", "=", "."];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..3000 {
        let mut line = String::new();
        for _ in 0..12 {
            let whole = ["14:03:09", "2031-03-09", "1930831389"];
            let choices = if random.u8(..4) == 0 { &whole[..] } else { &pieces };
            line += random.choice(choices).unwrap();
        }
        let own = Clock::learn(&[&line]).and_then(|clock| clock.find(&line));
        for stamp in stamps(&line).chain(own) {
            assert!(line.get(stamp.span).and(line.get(stamp.clock)).is_some(), "{line}");
        }
    }
}
