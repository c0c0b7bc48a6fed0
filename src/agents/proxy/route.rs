//! Chooses a request's server when the user has named none.
//!
//! A path shows only which API a client speaks, and many services speak OpenAI's or Anthropic's. So
//! a request goes to a company only if its base URL names that company, or its key was plainly
//! issued there.

use anyhow::{Context, Result, bail, ensure};
use hyper::header::AUTHORIZATION;
use hyper::{HeaderMap, Uri};

use super::Upstream;
use super::provider::{ANTHROPIC, CODE_ASSIST, GEMINI, OPENAI};

const CHATGPT: &str = "https://chatgpt.com/backend-api/codex";
/// Comes with a ChatGPT login, whose token has no shape of its own.
const CHATGPT_ACCOUNT: &str = "chatgpt-account-id";
/// The headers that hold a key and nothing else. The last is Azure's.
const KEY_HEADERS: [&str; 3] = ["x-api-key", "x-goog-api-key", "api-key"];
/// Azure's keys are at least this many letters and digits, with no prefix.
const AZURE_KEY_LENGTH: usize = 32;

const UNKNOWN_KEY: &str = "nothing was sent, as the key does not show whose it is. Start the proxy \
    with --upstream URL, or end the client's base URL in /openai/v1, /anthropic or /google";
const FOREIGN_KEY: &str = "nothing was sent, as the key is not from the provider that the path \
    names. Start the proxy with --upstream URL";

#[derive(Clone, Copy, PartialEq)]
enum Company {
    Anthropic,
    OpenAi,
    Google,
    /// One that we know no server of.
    Other,
}

/// Where a request goes, or why it goes nowhere.
pub fn destination(asked: &Uri, headers: &HeaderMap) -> Result<Uri> {
    let target = asked.path_and_query().map_or("/", |target| target.as_str());
    let issuers = issuers(asked, headers);
    let (company, target) = if let Some((named, rest)) = named_in(target) {
        ensure!(issuers.iter().flatten().all(|&issuer| issuer == named), FOREIGN_KEY);
        (named, rest)
    } else {
        let first = issuers.first().copied().flatten().context(UNKNOWN_KEY)?;
        ensure!(issuers.iter().all(|&issuer| issuer == Some(first)), UNKNOWN_KEY);
        (first, target)
    };
    let (base, target) = match company {
        Company::Anthropic => (ANTHROPIC.to_owned(), target),
        Company::OpenAi if headers.contains_key(CHATGPT_ACCOUNT) => {
            (CHATGPT.to_owned(), target.strip_prefix("/v1").unwrap_or(target))
        }
        Company::OpenAi => (format!("{OPENAI}/v1"), target),
        Company::Google => (google_server(target)?, target),
        Company::Other => bail!(UNKNOWN_KEY),
    };
    base.parse::<Upstream>()?.join(target)
}

/// The company that the target's first segment names, and the rest of the target.
fn named_in(target: &str) -> Option<(Company, &str)> {
    // Azure's own paths start with `/openai/deployments`, which names nobody.
    let names = [
        ("/anthropic", "/", Company::Anthropic),
        ("/openai", "/v1/", Company::OpenAi),
        ("/google", "/", Company::Google),
    ];
    names.into_iter().find_map(|(name, next, company)| {
        let rest = target.strip_prefix(name)?;
        rest.starts_with(next).then_some((company, rest))
    })
}

/// Who issued each credential in the request, where that can be told.
fn issuers(asked: &Uri, headers: &HeaderMap) -> Vec<Option<Company>> {
    let values = |name| {
        headers.get_all(name).into_iter().map(|value| String::from_utf8_lossy(value.as_bytes()))
    };
    let mut issuers = Vec::new();
    for value in values(AUTHORIZATION.as_str()) {
        match value.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [scheme] if scheme.eq_ignore_ascii_case("bearer") => {}
            [_, token] if token.starts_with("eyJ") && headers.contains_key(CHATGPT_ACCOUNT) => {
                issuers.push(Some(Company::OpenAi));
            }
            [.., token] => issuers.push(issuer(token)),
        }
    }
    for name in KEY_HEADERS {
        for key in values(name).filter(|key| !key.is_empty()) {
            issuers.push(if name == "api-key" { Some(Company::Other) } else { issuer(&key) });
        }
    }
    let query = asked.query().unwrap_or_default().split('&');
    issuers.extend(query.filter_map(|pair| pair.strip_prefix("key=")).map(issuer));
    issuers
}

fn issuer(key: &str) -> Option<Company> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| key.starts_with(prefix));
    // DeepSeek and others start their keys with `sk-` too. Only OpenAI's have its name in base64.
    let is_older_openai_key = key.starts_with("sk-") && key.contains("T3BlbkFJ");
    let is_azure_key =
        key.len() >= AZURE_KEY_LENGTH && key.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if starts(&["sk-ant-"]) {
        Some(Company::Anthropic)
    } else if starts(&["sk-proj-", "sk-svcacct-", "sk-admin-"]) || is_older_openai_key {
        Some(Company::OpenAi)
    } else if starts(&["AIza", "AQ.", "ya29."]) {
        Some(Company::Google)
    } else if starts(&["gsk_", "sk-or-", "eyJ"]) || is_azure_key {
        // Groq's and Azure's clients put `/openai/v1` in the path by themselves.
        Some(Company::Other)
    } else {
        None
    }
}

/// Which of Google's servers has this path: Code Assist, Vertex AI or the Gemini API.
fn google_server(target: &str) -> Result<String> {
    let path = target.split('?').next().unwrap_or(target);
    if path.starts_with("/v1internal") {
        return Ok(CODE_ASSIST.to_owned());
    }
    let location = path.split('/').skip_while(|&segment| segment != "locations").nth(1);
    Ok(match location {
        None if !path.contains("/publishers/") => GEMINI.to_owned(),
        None | Some("global") => "https://aiplatform.googleapis.com".to_owned(),
        Some(area @ ("us" | "eu")) => format!("https://aiplatform.{area}.rep.googleapis.com"),
        Some(location) => {
            // It becomes part of a host's name.
            let is_word = location.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            ensure!(is_word, "nothing was sent, as the path's location is not a plain word");
            format!("https://{location}-aiplatform.googleapis.com")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `headers` has a line for each.
    fn route(target: &str, headers: &'static str) -> Option<String> {
        let headers = headers.lines().filter_map(|line| line.split_once(": "));
        let headers = headers.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let url = destination(&target.parse().unwrap(), &HeaderMap::from_iter(headers)).ok()?;
        Some(url.to_string())
    }

    #[test]
    fn a_key_goes_to_the_company_that_issued_it() {
        let (gemini, login) = ("generativelanguage.googleapis.com", "authorization: Bearer ya29.x");
        for (path, headers, host) in [
            ("/v1/messages", "x-api-key: sk-ant-api03-x", "api.anthropic.com"),
            ("/v1/messages", "x-api-key: \nauthorization: Bearer sk-ant-oat", "api.anthropic.com"),
            ("/v1/chat/completions", "authorization: Bearer sk-ant-x", "api.anthropic.com"),
            ("/v1/chat/completions", "authorization: Bearer sk-proj-x", "api.openai.com"),
            ("/responses", "authorization: bearer sk-xT3BlbkFJx", "api.openai.com/v1"),
            ("/v1/models", "x-goog-api-key: AIzax", gemini),
            ("/v1beta/models/m:generateContent?alt=sse&key=AIzax", "", gemini),
            ("/v1beta/openai/chat/completions", "authorization: Bearer AIzax", gemini),
            ("/v1internal:loadCodeAssist", login, "cloudcode-pa.googleapis.com"),
            ("/v1beta1/publishers/google/models/m:countTokens", login, "aiplatform.googleapis.com"),
            ("/v1/projects/p/locations/eu/publishers/a", login, "aiplatform.eu.rep.googleapis.com"),
            (
                "/v1/projects/p/locations/us-east5/publishers/anthropic/models/m:rawPredict",
                login,
                "us-east5-aiplatform.googleapis.com",
            ),
        ] {
            assert_eq!(route(path, headers), Some(format!("https://{host}{path}")));
        }
    }

    #[test]
    fn a_base_url_can_name_the_company() {
        for (path, url) in [
            ("/openai/v1/responses", "api.openai.com/v1/responses"),
            ("/anthropic/v1/messages?beta=true", "api.anthropic.com/v1/messages?beta=true"),
            ("/google/v1beta/models", "generativelanguage.googleapis.com/v1beta/models"),
            ("/google/v1/locations/global/x", "aiplatform.googleapis.com/v1/locations/global/x"),
        ] {
            assert_eq!(route(path, "authorization: Bearer sk-x"), Some(format!("https://{url}")));
        }
    }

    #[test]
    fn a_chatgpt_login_does_not_go_to_the_host_for_keys() {
        for path in ["/v1/responses", "/openai/v1/responses"] {
            let url = route(path, "chatgpt-account-id: 1\nauthorization: Bearer eyJx");
            assert_eq!(url.unwrap(), "https://chatgpt.com/backend-api/codex/responses");
        }
    }

    #[test]
    fn any_other_key_goes_nowhere() {
        for (path, headers) in [
            ("/v1/chat/completions", ""),
            ("/v1/chat/completions", "authorization: Bearer sk-or-v1-x"),
            ("/v1/chat/completions", "authorization: Bearer sk-0123456789abcdef0123456789abcdef"),
            ("/v1/messages", "anthropic-version: 2023-06-01\nx-api-key: sk-x"),
            ("/v1/messages", "x-api-key: sk-ant-x\nauthorization: Bearer gateway"),
            ("/v1/responses", "chatgpt-account-id: 1\nauthorization: Bearer gateway"),
            ("/v1beta/models/m:generateContent", "x-goog-api-key: gateway"),
            ("/v1internal:generateContent", "authorization: Bearer gateway"),
            ("/openai/deployments/d/chat/completions", "authorization: Bearer x"),
            ("/openai/v1/responses", "api-key: x"),
            ("/openai/v1/responses", "authorization: Bearer eyJx"),
            ("/openai/v1/responses", "authorization: Bearer 0123456789abcdef0123456789abcdef"),
            ("/openai/v1/chat/completions", "authorization: Bearer gsk_x"),
            ("/anthropic/v1/messages", "x-api-key: sk-proj-x"),
            ("/google/v1/projects/p/locations/site.example:1/x", ""),
        ] {
            assert_eq!(route(path, headers), None, "{path} {headers}");
        }
    }
}
