//! Connections to the upstream: plain, or TLS with the system's certificates and `HTTPS_PROXY`.

use std::error::Error;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use anyhow::{Context as _, Result};
use hyper::body::Incoming;
use hyper::{Request, Response, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tower_service::Service;

use super::BUFFER_LIMIT;
use super::request::Outgoing;

/// Servers close idle connections after a minute or so, and a request on one that is closing fails.
const IDLE_LIMIT: Duration = Duration::from_secs(30);
/// A model may think in silence for longer than a router remembers a connection.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

pub struct Client {
    plain: legacy::Client<HttpConnector, Outgoing>,
    /// Made on first use, so that a local upstream needs no certificates.
    secure: OnceCell<legacy::Client<HttpsConnector<Dialer>, Outgoing>>,
}

impl Client {
    pub fn new() -> Self {
        Self { plain: pooled(tcp()), secure: OnceCell::new() }
    }

    pub async fn send(&self, request: Request<Outgoing>) -> Result<Response<Incoming>> {
        if request.uri().scheme_str() == Some("http") {
            return Ok(self.plain.request(request).await?);
        }
        let secure = self.secure.get_or_try_init(|| async {
            // This uses ring, which the store needs anyway. It is deprecated for having no
            // post-quantum key exchange, but the alternative builds a large C library.
            #[expect(deprecated)]
            let tls = HttpsConnectorBuilder::new().with_native_roots();
            let tls = tls.context("cannot load the system's certificates")?;
            anyhow::Ok(pooled(tls.https_only().enable_http1().wrap_connector(Dialer)))
        });
        Ok(secure.await?.request(request).await?)
    }
}

fn pooled<C: Connect + Clone>(connector: C) -> legacy::Client<C, Outgoing> {
    legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_LIMIT)
        .http1_max_buf_size(BUFFER_LIMIT)
        .build(connector)
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(KEEP_ALIVE));
    tcp
}

/// Opens the connection that TLS then runs over, through a tunnel if the environment asks for one.
#[derive(Clone)]
struct Dialer;

impl Service<Uri> for Dialer {
    type Response = TokioIo<TcpStream>;
    type Error = Box<dyn Error + Send + Sync>;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Self::Error>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, destination: Uri) -> Self::Future {
        Box::pin(async move {
            let Some(proxy) = Matcher::from_env().intercept(&destination) else {
                return Ok(tcp().call(destination).await?);
            };
            if proxy.uri().scheme_str() != Some("http") {
                return Err("HTTPS_PROXY or ALL_PROXY must be an http:// URL".into());
            }
            let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp());
            if let Some(credentials) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(credentials.clone());
            }
            Ok(tunnel.call(destination).await?)
        })
    }
}
