//! Seeded inputs that several tests share.

use fastrand::Rng;

pub fn stamp(second: usize) -> String {
    format!("2029-07-14T{:02}:{:02}:{:02}Z", 9 + second / 3600, second / 60 % 60, second % 60)
}

/// The lines of a service's request log, all of one kind, two seconds apart.
pub fn request_lines(seed: u64, count: usize) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let line = |at: usize| {
        let route = ["/api/search", "/api/basket", "/api/login"][rng.usize(..3)];
        let (pod, trace, took) = (rng.u8(1..4), rng.u32(1 << 28..), rng.u32(12..90));
        format!(
            "{} INFO web-{pod} served trace={trace:x} route={route} code=200 took={took}ms",
            stamp(2 * at)
        )
    };
    (0..count).map(line).collect()
}

pub fn joined(lines: &[String]) -> String {
    lines.join("\n") + "\n"
}

pub fn request_log(seed: u64, count: usize) -> String {
    joined(&request_lines(seed, count))
}
