//! An HTTP proxy on loopback. It shortens chat requests as `messages` does, and relays all else.
//!
//! One thread moves all the bytes, and another does all the shortening and owns the store.

mod client;
mod encoding;
mod guard;
pub(super) mod provider;
mod relay;
mod reply;
mod request;
mod route;
mod upstream;
mod usage;
mod worker;

use std::convert::Infallible;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use super::messages::Settings;
use crate::session::Session;
use relay::Relay;
pub use upstream::Upstream;
use worker::Worker;

/// The most that a connection buffers, which is also the limit on a message's headers.
const BUFFER_LIMIT: usize = 64 * 1024;
/// The pause after a failure to accept, as when all file descriptors are in use.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub struct Proxy {
    // Dropped first, so that replies cut short hand in their usage before the worker ends.
    runtime: Runtime,
    worker: Worker,
}

impl Proxy {
    pub fn new(settings: Settings, session: Session) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        Ok(Self { runtime, worker: Worker::start(settings, session)? })
    }

    /// Opens a port, or any free one for 0. With no `upstream`, each request goes to its provider.
    pub fn listen(&self, port: u16, upstream: Option<Upstream>) -> Result<SocketAddr> {
        let listener = match self.runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port))) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                bail!("port {port} is in use; choose another with --port")
            }
            bound => bound.with_context(|| format!("cannot listen on port {port}"))?,
        };
        let address = listener.local_addr()?;
        ensure!(
            !upstream.as_ref().is_some_and(|upstream| upstream.is_local_port(address.port())),
            "the upstream is this proxy's own address"
        );
        self.runtime.spawn(accept(listener, Arc::new(Relay::new(upstream, self.worker.handle()))));
        Ok(address)
    }

    /// Serves for as long as `work` takes on another thread.
    pub fn serve_during<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        Ok(self.runtime.block_on(self.runtime.spawn_blocking(work))?)
    }

    pub fn redacts(&self) -> bool {
        self.worker.handle().redacts
    }

    /// Whether any chat request has come.
    pub fn was_used(&self) -> bool {
        self.worker.handle().was_used()
    }
}

async fn accept(listener: TcpListener, relay: Arc<Relay>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        // A streamed reply is many small writes, and none may wait for the next.
        let _ = stream.set_nodelay(true);
        let relay = Arc::clone(&relay);
        tokio::spawn(async move {
            let service =
                service_fn(|request| async { Ok::<_, Infallible>(relay.answer(request).await) });
            // If the client hangs up, this drops the call in progress, and so ends it upstream.
            let _ = http1::Builder::new()
                .auto_date_header(false)
                .max_buf_size(BUFFER_LIMIT)
                .serve_connection(TokioIo::new(stream), service)
                .await;
        });
    }
}
