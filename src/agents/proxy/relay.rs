//! Takes one request upstream, and brings its reply back.

use anyhow::{Result, ensure};
use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, EXPECT, HOST, HeaderValue, UPGRADE};
use hyper::http::request::Parts;
use hyper::{HeaderMap, Method, Request, Response, StatusCode, Uri, Version};

use super::client::Client;
use super::provider::{self, Dialect};
use super::reply::Reply;
use super::worker::Handle;
use super::{Upstream, encoding, guard, request, route};

/// The headers that are about one connection, and not about the message.
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// The statuses by which a provider objects to what is in a request.
const REFUSALS: [StatusCode; 2] = [StatusCode::BAD_REQUEST, StatusCode::UNPROCESSABLE_ENTITY];

/// The upstream's reply, or one of our own.
type Answer = Response<Either<Reply, Full<Bytes>>>;

/// The error for a chat request that could not be read, and so could not be masked.
#[derive(Debug)]
struct Unmasked;

impl std::fmt::Display for Unmasked {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(
            "nothing was sent, as this request's secrets cannot be masked; its log says why",
        )
    }
}

pub struct Relay {
    upstream: Option<Upstream>,
    client: Client,
    worker: Handle,
}

impl Relay {
    pub fn new(upstream: Option<Upstream>, worker: Handle) -> Self {
        Self { upstream, client: Client::new(), worker }
    }

    pub async fn answer(&self, request: Request<Incoming>) -> Answer {
        let (mut head, body) = request.into_parts();
        let dialect = Dialect::of(head.uri.path(), &head.headers);
        let error = |status, message: &str| own_error(dialect, status, message);
        if let Some(objection) = guard::objection(&head) {
            return error(StatusCode::FORBIDDEN, objection);
        }
        // At this status Codex turns to HTTP at once. At any other it tries again first.
        if head
            .headers
            .get(UPGRADE)
            .is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"))
        {
            return error(StatusCode::UPGRADE_REQUIRED, "WebSockets are not relayed; use HTTP");
        }
        head.uri = match self.destination(&head) {
            Ok(destination) => destination,
            // Clients show the message of a 400. They take a 401 for a bad key, and a 404 for a model.
            Err(cause) => return error(StatusCode::BAD_REQUEST, &cause.to_string()),
        };
        // The rest of the URL may hold a key.
        let server = head.uri.authority().map(ToString::to_string).unwrap_or_default();
        match self.forward(head, body).await {
            Ok(reply) => reply.map(Either::Left),
            Err(cause) if cause.is::<Unmasked>() => {
                error(StatusCode::BAD_REQUEST, &cause.to_string())
            }
            Err(cause) => {
                error(StatusCode::BAD_GATEWAY, &format!("no reply from {server}: {cause:#}"))
            }
        }
    }

    fn destination(&self, request: &Parts) -> Result<Uri> {
        match &self.upstream {
            Some(upstream) => {
                upstream.join(request.uri.path_and_query().map_or("/", |target| target.as_str()))
            }
            None => route::destination(&request.uri, &request.headers),
        }
    }

    async fn forward(&self, mut head: Parts, body: Incoming) -> Result<Response<Reply>> {
        let is_chat = head.method == Method::POST
            && provider::is_chat(head.uri.path())
            && !self.worker.is_disabled;
        drop_hop_by_hop(&mut head.headers);
        // The client sets the upstream's own name, and our server has answered any `Expect`.
        head.headers.remove(HOST);
        head.headers.remove(EXPECT);
        head.version = Version::HTTP_11;
        let mut body = if is_chat {
            encoding::accept_only_known(&mut head.headers);
            request::shorten(&mut head.headers, body, &self.worker).await?
        } else {
            body.into()
        };
        let must_be_masked = is_chat && self.worker.redacts;
        ensure!(!(must_be_masked && body.is_as_it_came), Unmasked);
        let second_try = body.fallback.take().map(|fallback| (head.clone(), fallback));
        let mut reply = self.client.send(Request::from_parts(head, body)).await?;
        if let Some((mut head, fallback)) = second_try
            && REFUSALS.contains(&reply.status())
        {
            let body;
            (head.headers, body) = fallback.take(&self.worker).await;
            ensure!(!(must_be_masked && body.is_as_it_came), Unmasked);
            reply = self.client.send(Request::from_parts(head, body)).await?;
        }
        let (mut head, body) = reply.into_parts();
        let worker = (is_chat && head.status.is_success()).then(|| self.worker.clone());
        let body = Reply::new(body, &head.headers, worker);
        drop_hop_by_hop(&mut head.headers);
        head.version = Version::HTTP_11;
        Ok(Response::from_parts(head, body))
    }
}

fn drop_hop_by_hop(headers: &mut HeaderMap) {
    let lists = headers.get_all(CONNECTION).iter().filter_map(|list| list.to_str().ok());
    let listed: Vec<_> =
        lists.flat_map(|list| list.split(',')).map(|name| name.trim().to_owned()).collect();
    for name in listed.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}

fn own_error(dialect: Dialect, status: StatusCode, message: &str) -> Answer {
    let error = dialect.error(status, &format!("headroom proxy: {message}"));
    let mut answer = Response::new(Either::Right(error.to_string().into()));
    *answer.status_mut() = status;
    answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    answer
}
