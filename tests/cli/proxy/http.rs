//! Just enough HTTP/1.1 for a client and a scripted server on loopback, and the proxy between them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

/// A test that waits this long for bytes has hung.
const PATIENCE: Duration = Duration::from_secs(120);

/// A request or a reply.
pub struct Message {
    pub first_line: String,
    /// Their names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Message {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// One end of a connection.
pub struct Wire(pub BufReader<TcpStream>);

impl Wire {
    pub fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// Sends a whole message. `head` is its first line and its headers, a line each.
    pub fn send(&mut self, head: &str, body: impl AsRef<[u8]>) {
        let (head, body) = (head.replace('\n', "\r\n"), body.as_ref());
        self.write(
            [format!("{head}\r\ncontent-length: {}\r\n\r\n", body.len()).as_bytes(), body].concat(),
        );
    }

    /// Sends a chunk. An empty one ends the body.
    pub fn send_chunk(&mut self, chunk: impl AsRef<[u8]>) {
        let chunk = chunk.as_ref();
        self.write([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }

    /// The next message without its body, or `None` if the other end has closed.
    pub fn head(&mut self) -> Option<Message> {
        let mut lines = (&mut self.0).lines().map_while(Result::ok);
        let first_line = lines.next()?;
        let headers = lines.map_while(|line| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        });
        Some(Message { first_line, headers: headers.collect(), body: Vec::new() })
    }

    /// The next chunk, or `None` if the connection ends without one.
    pub fn chunk(&mut self) -> Option<Vec<u8>> {
        let size = usize::from_str_radix(&(&mut self.0).lines().next()?.ok()?, 16).ok()?;
        let mut chunk = self.bytes(size + 2)?;
        chunk.truncate(size);
        Some(chunk)
    }

    pub fn message(&mut self) -> Option<Message> {
        let mut message = self.head()?;
        if let Some(length) = message.header("content-length") {
            message.body = self.bytes(length.parse().ok()?)?;
        } else if message.header("transfer-encoding").is_some() {
            while let chunk @ [_, ..] = self.chunk()?.as_slice() {
                message.body.extend(chunk);
            }
        }
        Some(message)
    }

    fn bytes(&mut self, count: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).ok().map(|()| bytes)
    }
}

/// Starts a server that gives each request to `script`, and returns its URL.
pub fn serve(script: impl Fn(Message, &mut Wire) + Send + Sync + 'static) -> String {
    let (listener, script) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(script));
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut wire, script) = (Wire::new(stream.unwrap()), Arc::clone(&script));
            thread::spawn(move || {
                while let Some(request) = wire.message() {
                    script(request, &mut wire);
                }
            });
        }
    });
    url
}

/// A running `headroom proxy`. It has an upstream or a tunnel, so no request can leave the machine.
pub struct Proxy {
    pub child: Child,
    pub address: String,
    stderr: BufReader<ChildStderr>,
}

impl Proxy {
    /// `headroom` is the binary, with an emptied environment.
    pub fn start(headroom: Command, upstream: &str) -> Self {
        Self::start_with(headroom, upstream, &[])
    }

    pub fn start_with(mut headroom: Command, upstream: &str, flags: &[&str]) -> Self {
        headroom.args(["proxy", "--port", "0", "--upstream", upstream]).args(flags);
        Self::spawn(headroom)
    }

    /// With no upstream. Whatever it would send to a provider ends at `tunnel`.
    pub fn behind(mut headroom: Command, tunnel: &str) -> Self {
        headroom.args(["proxy", "--port", "0"]).env("HTTPS_PROXY", tunnel);
        Self::spawn(headroom)
    }

    fn spawn(mut headroom: Command) -> Self {
        let mut child = headroom.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut greeting) =
            (BufReader::new(child.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut greeting).unwrap();
        let address = greeting.split(' ').find_map(|word| word.strip_prefix("http://"));
        Self { address: address.expect(&greeting).to_owned(), child, stderr }
    }

    pub fn connect(&self) -> Wire {
        Wire::new(TcpStream::connect(&self.address).unwrap())
    }

    /// Stops it as a service manager would, and gives its warnings.
    pub fn stop(mut self) -> String {
        let pid = rustix::process::Pid::from_child(&self.child);
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
        assert!(self.child.wait().unwrap().success());
        std::io::read_to_string(&mut self.stderr).unwrap()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The head of a request to the proxy. `headers` has a line feed before each.
pub fn post(path: &str, headers: &str) -> String {
    format!("POST {path} HTTP/1.1\nhost: localhost{headers}")
}
