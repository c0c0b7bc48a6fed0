//! What the proxy costs: time on a long conversation, and memory under many streams and requests.
//! The client and the upstream are threads of this program, on loopback. It needs `gzip` and `ps`.

// The tests use the rest of it.
#[allow(dead_code)]
#[path = "../tests/cli/proxy/http.rs"]
mod http;
#[path = "../tests/cli/inputs.rs"]
#[allow(dead_code)]
mod inputs;

use std::fs::{self, File};
use std::net::TcpStream;
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use http::{Proxy, Wire, post, serve};

const EVENT: &str = "data: {\"usage\": {\"input_tokens\": 1000, \"output_tokens\": 1}}\n\n";
const STREAMS: usize = 200;
const STREAMS_LIMIT_MB: f64 = 100.0;
const REQUESTS: u64 = 10_000;
/// Memory is compared with what it was after this many requests, when SQLite's cache has filled.
const WARM_UP: u64 = 2_000;
const GROWTH_LIMIT: f64 = 1.1;

fn main() -> ExitCode {
    let met =
        [long_conversation(&[]), long_conversation(&["--retire"]), many_streams(), many_requests()];
    if met.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Turns 100 to 119, each with one new result, through the proxy and straight to the upstream.
fn long_conversation(flags: &[&str]) -> bool {
    let url = serve(|_, wire| wire.send("HTTP/1.1 200 OK", EVENT));
    let (home, proxy) = start(&url, flags);
    let mut direct = Wire::new(TcpStream::connect(url.trim_start_matches("http://")).unwrap());
    let (mut proxied, file) = (proxy.connect(), home.path().join("body"));
    exchange(&mut proxied, &conversation(0..99));
    let (mut added, mut gzip) = (Vec::new(), Vec::new());
    for turns in 100..120 {
        let body = conversation(0..turns);
        let through = timed(|| exchange(&mut proxied, &body));
        added.push(through.saturating_sub(timed(|| exchange(&mut direct, &body))));
        fs::write(&file, &body).unwrap();
        let mut command = Command::new("gzip");
        command.arg("-6").stdin(File::open(&file).unwrap()).stdout(Stdio::null());
        gzip.push(timed(|| assert!(command.status().unwrap().success())));
    }
    let (added, gzip, size) = (median(added), median(gzip), conversation(0..100).len());
    report(
        added < gzip,
        &format!(
            "turn 100 of {} KB with {flags:?}: {added:.1?} added; gzip -6 takes {gzip:.1?}",
            size / 1000
        ),
    )
}

/// Each stream is a turn of the long conversation, and none ends before all have begun.
fn many_streams() -> bool {
    let all_open = Arc::new(Barrier::new(STREAMS));
    let url = serve(move |_, wire| {
        wire.write("HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n");
        wire.send_chunk(EVENT);
        all_open.wait();
        (0..500).for_each(|_| wire.send_chunk(EVENT));
        wire.send_chunk("");
    });
    let ((_home, proxy), body, is_done) =
        (start(&url, &[]), conversation(0..100), AtomicBool::new(false));
    let peak = thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let samples = std::iter::repeat_with(|| resident_mb(&proxy));
            samples.take_while(|_| !is_done.load(Ordering::Relaxed)).fold(0.0, f64::max)
        });
        let clients: Vec<_> =
            (0..STREAMS).map(|_| scope.spawn(|| exchange(&mut proxy.connect(), &body))).collect();
        let failures = clients.into_iter().filter_map(|client| client.join().err()).count();
        is_done.store(true, Ordering::Relaxed);
        assert_eq!(failures, 0);
        watcher.join().unwrap()
    });
    report(peak < STREAMS_LIMIT_MB, &format!("{STREAMS} streams at once: {peak:.0} MB at most"))
}

/// Each request has one result that the last one had, and one that is new.
fn many_requests() -> bool {
    let (_home, proxy) = start(&serve(|_, wire| wire.send("HTTP/1.1 200 OK", EVENT)), &[]);
    let memory_after = |requests: std::ops::Range<u64>| {
        requests.for_each(|first| exchange(&mut proxy.connect(), &conversation(first..first + 2)));
        resident_mb(&proxy)
    };
    let (early, late) = (memory_after(0..WARM_UP), memory_after(WARM_UP..REQUESTS));
    let figures = format!("{early:.1} MB after {WARM_UP} requests, {late:.1} MB after {REQUESTS}");
    report(late < early * GROWTH_LIMIT, &figures)
}

fn start(upstream: &str, flags: &[&str]) -> (TempDir, Proxy) {
    let (home, mut headroom) =
        (TempDir::new().unwrap(), Command::new(env!("CARGO_BIN_EXE_headroom")));
    headroom.env_clear().env("HOME", home.path());
    (home, Proxy::start_with(headroom, upstream, flags))
}

/// A request with a result of about 10 KB for each of these turns.
fn conversation(turns: std::ops::Range<u64>) -> String {
    let turn = |n: u64| {
        let (id, input) = (format!("t{n}"), json!({"command": format!("kubectl logs api-{n}")}));
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": inputs::request_log(n, 110)});
        [
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]
    };
    json!({"model": "m", "messages": Value::from_iter(turns.flat_map(turn))}).to_string()
}

fn exchange(wire: &mut Wire, body: &str) {
    wire.send(&post("/v1/messages", ""), body);
    assert_eq!(wire.message().unwrap().first_line, "HTTP/1.1 200 OK");
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn resident_mb(proxy: &Proxy) -> f64 {
    let ps = Command::new("ps").args(["-o", "rss=", "-p", &proxy.child.id().to_string()]).output();
    String::from_utf8(ps.unwrap().stdout).unwrap().trim().parse::<f64>().unwrap() / 1024.0
}

fn report(is_met: bool, figures: &str) -> bool {
    println!("{} {figures}", if is_met { "ok  " } else { "MISS" });
    is_met
}
