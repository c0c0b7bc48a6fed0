//! The server that requests go on to.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use hyper::Uri;

use super::guard::is_loopback;

/// A base URL, with no credentials and no query, so that it is safe to print.
#[derive(Clone, Debug, PartialEq)]
pub struct Upstream {
    /// The scheme, host and port.
    origin: String,
    /// Empty, or a path with no slash at its end.
    path: String,
}

impl FromStr for Upstream {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self> {
        const WANTED: &str = "a base URL starts with http:// or https://, and names a host";
        let uri: Uri = url.trim().parse().ok().context(WANTED)?;
        let scheme = uri.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"));
        let authority = uri.authority().filter(|authority| !authority.host().is_empty());
        let (scheme, authority) = scheme.zip(authority).context(WANTED)?;
        ensure!(
            !authority.as_str().contains('@') && uri.query().is_none(),
            "a base URL has no password and no query: the client sends those"
        );
        // A port that does not parse would be ignored, and the request sent to the usual one.
        ensure!(
            authority.port().is_some() || authority.as_str() == authority.host(),
            "a base URL's port is a number up to 65535"
        );
        let path = uri.path().trim_end_matches('/').to_owned();
        Ok(Self { origin: format!("{scheme}://{authority}"), path })
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.origin, self.path)
    }
}

impl Upstream {
    /// Takes the path off, and leaves the server by itself.
    pub fn take_path(&mut self) -> String {
        std::mem::take(&mut self.path)
    }

    /// Where a request for `target` goes. A base that ends in `/v1` and a target that starts with
    /// it mean the same segment.
    pub fn join(&self, target: &str) -> Result<Uri> {
        let last = self.path.rsplit('/').next().filter(|last| !last.is_empty());
        let rest = last.and_then(|last| target.strip_prefix('/')?.strip_prefix(last));
        let rest = rest.filter(|rest| rest.starts_with('/')).unwrap_or(target);
        ensure!(rest.starts_with('/'), "the request has no path");
        Ok(format!("{self}{rest}").parse()?)
    }

    pub fn is_local_port(&self, port: u16) -> bool {
        let uri = self.origin.parse::<Uri>().unwrap_or_default();
        uri.host().is_some_and(is_loopback) && uri.port_u16() == Some(port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_in_both_the_base_and_the_request_is_said_once() {
        for (base, target, joined) in [
            ("http://h:1", "/v1/messages?beta=true", "http://h:1/v1/messages?beta=true"),
            ("http://[::1]", "/v1/models", "http://[::1]/v1/models"),
            ("http://h/v1/", "/v1/responses", "http://h/v1/responses"),
            ("HTTPS://h/api/v1", "/chat/completions", "https://h/api/v1/chat/completions"),
            ("https://h/v1", "/v1beta/models", "https://h/v1/v1beta/models"),
            ("https://h/team", "//other/x", "https://h/team//other/x"),
        ] {
            assert_eq!(base.parse::<Upstream>().unwrap().join(target).unwrap().to_string(), joined);
        }
    }

    #[test]
    fn only_a_plain_http_url_is_a_base() {
        for url in [
            "",
            "localhost:8080",
            "ftp://h",
            "http://",
            "https://me:pw@h",
            "https://h?key=1",
            "http://h:80x",
            "http://h:87870",
        ] {
            assert!(url.parse::<Upstream>().is_err(), "{url}");
        }
    }
}
