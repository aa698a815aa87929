//! A running dashboard, and HTTP by hand, so that a test can send what a client library would not.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use crate::support::World;

pub const SCHEMA: &str = "/missions/billing/assignments/schema";

pub struct Dashboard {
    pub port: u16,
    pub token: String,
    pub process: Child,
}

pub struct Response {
    pub status: u16,
    /// The status line and the headers.
    pub head: String,
    /// The body, or a WebSocket's frames.
    pub rest: BufReader<TcpStream>,
}

impl Dashboard {
    pub fn start(world: &World) -> Self {
        let run = world.cli("dashboard --no-open --port 0 --json");
        let mut process = run.env("TMUX_TMPDIR", &world.root).spawn();
        let printed = serde_json::Deserializer::from_reader(process.stdout.as_mut().unwrap());
        let address: Value = printed.into_iter().next().unwrap().unwrap();
        let port = address["port"].to_string().parse().unwrap();
        Self { port, token: address["token"].as_str().unwrap().to_owned(), process }
    }

    pub fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}", self.port)
    }

    pub fn bearer(&self) -> String {
        format!("Authorization: Bearer {}", self.token)
    }

    /// `line` is the method and the path.
    pub fn send(&self, line: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
        let (headers, length) = (headers.join("\r\n"), body.len());
        let request =
            format!("{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
        // The server may refuse a request before it has all of it.
        let _ = stream.write_all(request.as_bytes());
        stream
    }

    pub fn raw(&self, line: &str, headers: &[&str]) -> Response {
        Response::read(self.send(line, headers, ""))
    }

    /// A request to the API, as a script makes it.
    pub fn begin(&self, method: &str, path: &str, body: &Value) -> TcpStream {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.send(&format!("{method} /api{path}"), &[&self.host(), &self.bearer()], &body)
    }

    #[track_caller]
    pub fn expect(&self, status: u16, method: &str, path: &str, body: &Value) -> Value {
        let mut response = Response::read(self.begin(method, path, body));
        let text = response.text();
        assert_eq!(response.status, status, "{method} {path}: {text}");
        serde_json::from_str(&text).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.expect(200, "GET", path, &Value::Null)
    }

    pub fn socket(&self, headers: &[&str]) -> Response {
        let upgrade = [
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
        ];
        self.raw("GET /ws", &[headers, &upgrade].concat())
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Response {
    pub fn read(stream: TcpStream) -> Self {
        let (mut rest, mut head) = (BufReader::new(stream), String::new());
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(rest.read_line(&mut head).unwrap(), 0, "the connection was closed");
        }
        Self { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head, rest }
    }

    pub fn header(&self, name: &str) -> &str {
        let found = self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        found.unwrap_or_default()
    }

    pub fn text(&mut self) -> String {
        let length = self.header("content-length").parse().unwrap();
        String::from_utf8(self.bytes(length)).unwrap()
    }

    /// The next message on a WebSocket.
    pub fn message(&mut self) -> Value {
        let length = match self.bytes(2)[1] {
            126 => u16::from_be_bytes(self.bytes(2).try_into().unwrap()),
            short => short.into(),
        };
        serde_json::from_slice(&self.bytes(length.into())).unwrap()
    }

    fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.rest.read_exact(&mut bytes).unwrap();
        bytes
    }
}
