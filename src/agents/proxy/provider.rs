//! Tells from a request's path and headers whose API it is for.

use anyhow::Result;
use hyper::{HeaderMap, StatusCode, Uri};
use serde_json::{Value, json};

use super::Upstream;

pub const ANTHROPIC: &str = "https://api.anthropic.com";
pub const OPENAI: &str = "https://api.openai.com";
pub const GEMINI: &str = "https://generativelanguage.googleapis.com";
pub const CODE_ASSIST: &str = "https://cloudcode-pa.googleapis.com";

/// How the paths end whose bodies hold a conversation, to generate from or to count.
const CHAT_ENDINGS: [&str; 16] = [
    "/messages",
    "/messages/count_tokens",
    ":rawPredict",
    ":streamRawPredict",
    "/chat/completions",
    "/responses",
    "/responses/compact",
    "/responses/input_tokens",
    ":generateContent",
    ":streamGenerateContent",
    ":countTokens",
    "/interactions",
    "/converse",
    "/converse-stream",
    "/invoke",
    "/invoke-with-response-stream",
];

pub fn is_chat(path: &str) -> bool {
    CHAT_ENDINGS.iter().any(|ending| path.trim_end_matches('/').ends_with(ending))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider<'a> {
    Anthropic,
    OpenAi,
    /// OpenAI's API for those who log in with ChatGPT.
    ChatGpt,
    Gemini,
    /// Gemini for those who log in with Google.
    CodeAssist,
    Vertex {
        location: &'a str,
    },
}

impl<'a> Provider<'a> {
    pub fn of(path: &'a str, headers: &HeaderMap) -> Option<Self> {
        let has = |names: &[&str]| names.iter().any(|&name| headers.contains_key(name));
        let starts = |openings: &[&str]| openings.iter().any(|opening| path.starts_with(opening));
        let has_anthropic_token = (headers.get("authorization"))
            .is_some_and(|value| value.as_bytes().starts_with(b"Bearer sk-ant-"));
        Some(if has(&["chatgpt-account-id"]) {
            Self::ChatGpt
        } else if starts(&["/v1internal"]) {
            Self::CodeAssist
        } else if path.contains("/publishers/") || path.contains("/locations/") {
            Self::Vertex { location: location(path)? }
        } else if has(&["anthropic-version", "x-api-key"]) || has_anthropic_token {
            Self::Anthropic
        } else if has(&["x-goog-api-key", "x-goog-api-client"])
            || starts(&["/v1beta/", "/v1alpha/", "/upload/"])
            || is_chat(path) && path.contains(':')
        {
            Self::Gemini
        } else if starts(&["/v1/messages", "/api/hello"]) {
            Self::Anthropic
        } else if starts(&["/v1/", "/chat/completions", "/responses"]) {
            Self::OpenAi
        } else {
            return None;
        })
    }

    /// Where a request for `target` goes.
    pub fn destination(self, mut target: &str) -> Result<Uri> {
        let base = match self {
            Self::Anthropic => ANTHROPIC,
            Self::OpenAi => &format!("{OPENAI}/v1"),
            Self::ChatGpt => {
                target = target.strip_prefix("/v1").unwrap_or(target);
                "https://chatgpt.com/backend-api/codex"
            }
            Self::Gemini => GEMINI,
            Self::CodeAssist => CODE_ASSIST,
            Self::Vertex { location: "global" } => "https://aiplatform.googleapis.com",
            Self::Vertex { location: area @ ("us" | "eu") } => {
                &format!("https://aiplatform.{area}.rep.googleapis.com")
            }
            Self::Vertex { location } => &format!("https://{location}-aiplatform.googleapis.com"),
        };
        base.parse::<Upstream>()?.join(target)
    }

    /// An error in the shape that this provider's clients know how to show.
    pub fn error(self, status: StatusCode, message: &str) -> Value {
        let is_ours = status.is_server_error();
        let kind = if is_ours { "api_error" } else { "invalid_request_error" };
        match self {
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": kind, "message": message}})
            }
            Self::OpenAi | Self::ChatGpt => {
                json!({"error": {"message": message, "type": kind, "param": null, "code": null}})
            }
            Self::Gemini | Self::CodeAssist | Self::Vertex { .. } => {
                let name = if is_ours { "UNAVAILABLE" } else { "FAILED_PRECONDITION" };
                json!({"error": {"code": status.as_u16(), "message": message, "status": name}})
            }
        }
    }
}

/// The location in a Vertex AI path. It becomes part of a host's name, so it must be a plain word.
fn location(path: &str) -> Option<&str> {
    let location = path.split('/').skip_while(|&segment| segment != "locations").nth(1);
    let is_word =
        |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    Some(location.unwrap_or("global")).filter(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn destination(path: &str, header: &'static str) -> Option<String> {
        let header = header.split_once(": ");
        let headers = header.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let provider = Provider::of(path, &HeaderMap::from_iter(headers))?;
        Some(provider.destination(path).unwrap().to_string())
    }

    #[test]
    fn a_request_goes_to_the_provider_that_its_path_and_headers_name() {
        for (path, header, host) in [
            ("/v1/messages", "", "api.anthropic.com"),
            ("/api/hello", "", "api.anthropic.com"),
            ("/v1/models", "anthropic-version: 2023-06-01", "api.anthropic.com"),
            ("/v1/chat/completions", "authorization: Bearer sk-ant-dummy", "api.anthropic.com"),
            ("/v1/chat/completions", "authorization: Bearer dummy", "api.openai.com"),
            ("/v1/models", "", "api.openai.com"),
            ("/responses", "", "api.openai.com/v1"),
            ("/v1/models", "x-goog-api-key: dummy", "generativelanguage.googleapis.com"),
            ("/v1/models/m:generateContent", "", "generativelanguage.googleapis.com"),
            ("/v1beta/openai/chat/completions", "", "generativelanguage.googleapis.com"),
            ("/v1internal:loadCodeAssist", "x-goog-api-client: x", "cloudcode-pa.googleapis.com"),
            ("/v1beta1/publishers/google/models/m:countTokens", "", "aiplatform.googleapis.com"),
            ("/v1/projects/p/locations/eu/publishers/a", "", "aiplatform.eu.rep.googleapis.com"),
            (
                "/v1/projects/p/locations/us-east5/publishers/anthropic/models/m:rawPredict",
                "anthropic-version: 2023-06-01",
                "us-east5-aiplatform.googleapis.com",
            ),
        ] {
            assert_eq!(destination(path, header), Some(format!("https://{host}{path}")));
        }
    }

    #[test]
    fn a_chatgpt_login_does_not_go_to_the_host_for_keys() {
        let url = destination("/v1/responses", "chatgpt-account-id: 1");
        assert_eq!(url.unwrap(), "https://chatgpt.com/backend-api/codex/responses");
    }

    #[test]
    fn an_unknown_request_goes_nowhere() {
        for path in ["/", "/model/m/converse", "/v1/projects/p/locations/site.example:1/x"] {
            assert_eq!(destination(path, "authorization: Bearer dummy"), None);
        }
    }
}
