//! Keeps web pages out. A browser lets any page send requests to a port on loopback.

use std::net::IpAddr;

use hyper::header::{HOST, ORIGIN};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;

/// Why the request is refused, if it is.
pub fn objection(request: &Parts) -> Option<&'static str> {
    let header = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_from_page = match header(ORIGIN.as_str()) {
        // A desktop program that is built on a browser has a scheme of its own.
        Some(origin) => origin
            .to_lowercase()
            .split_once("://")
            .is_none_or(|(scheme, _)| matches!(scheme, "http" | "https" | "file")),
        // A page that loads an image or a script sends no origin.
        None => header("sec-fetch-site").is_some_and(|site| site != "none"),
    };
    // A page whose name was made to resolve to loopback is known by that name.
    let host = header(HOST.as_str()).and_then(|host| host.parse::<Authority>().ok());
    let is_for_us = host.is_some_and(|host| is_loopback(host.host()))
        && request.uri.host().is_none_or(is_loopback);
    if is_from_page {
        Some("requests from web pages are refused")
    } else {
        (!is_for_us).then_some("the request's Host is not localhost or a loopback address")
    }
}

pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
