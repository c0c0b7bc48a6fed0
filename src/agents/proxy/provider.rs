//! The providers' servers, their chat paths, and the shapes of their errors.

use hyper::{HeaderMap, StatusCode};
use serde_json::{Value, json};

pub const ANTHROPIC: &str = "https://api.anthropic.com";
pub const OPENAI: &str = "https://api.openai.com";
pub const GEMINI: &str = "https://generativelanguage.googleapis.com";
pub const CODE_ASSIST: &str = "https://cloudcode-pa.googleapis.com";

/// How the paths end whose bodies hold a conversation, to generate from or to count. The libraries in
/// `packaging/` list them too, so that no other request starts a process.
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

/// Whose API a client speaks. That says nothing of whose key it holds, as other services copy them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Anthropic,
    OpenAi,
    Google,
}

impl Dialect {
    /// Most compatible servers speak OpenAI's API, so that is the guess for an unknown one.
    pub fn of(path: &str, headers: &HeaderMap) -> Self {
        let has = |name: &str| headers.contains_key(name);
        if has("anthropic-version") || path.contains("/v1/messages") {
            Self::Anthropic
        } else if has("x-goog-api-key") || has("x-goog-api-client") || path.contains(':') {
            Self::Google
        } else {
            Self::OpenAi
        }
    }

    /// An error in the shape that such a client knows how to show.
    pub fn error(self, status: StatusCode, message: &str) -> Value {
        let is_ours = status.is_server_error();
        let kind = if is_ours { "api_error" } else { "invalid_request_error" };
        match self {
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": kind, "message": message}})
            }
            Self::OpenAi => {
                json!({"error": {"message": message, "type": kind, "param": null, "code": null}})
            }
            Self::Google => {
                let name = if is_ours { "UNAVAILABLE" } else { "FAILED_PRECONDITION" };
                json!({"error": {"code": status.as_u16(), "message": message, "status": name}})
            }
        }
    }
}
