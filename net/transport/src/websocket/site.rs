//! The hook that answers requests for anything but the socket.

use std::fmt;
use std::io::Read;

use tokio_tungstenite::tungstenite::http::{
    self, HeaderMap, HeaderValue, Method, StatusCode, header,
};

/// Answers the `GET` and `HEAD` requests that reach a listener and are not for its socket.
pub trait Site: Send + Sync + 'static {
    /// It may block on the disk. For `HEAD`, the listener leaves out the body.
    fn answer(&self, request: &Request) -> Response;
}

impl<F: Fn(&Request) -> Response + Send + Sync + 'static> Site for F {
    fn answer(&self, request: &Request) -> Response {
        self(request)
    }
}

/// The head of an HTTP request. All of it comes from a stranger.
#[derive(Debug)]
pub struct Request {
    pub(super) head: http::Request<()>,
    pub(super) is_origin_allowed: bool,
}

impl Request {
    /// The path, without the query and still percent-encoded.
    pub fn path(&self) -> &str {
        self.head.uri().path()
    }

    /// What follows the `?`.
    pub fn query(&self) -> Option<&str> {
        self.head.uri().query()
    }

    /// The first header of this name, if it is ASCII.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers().get(name)?.to_str().ok()
    }

    /// Whether the listener would let the page that asks open a socket.
    pub fn is_origin_allowed(&self) -> bool {
        self.is_origin_allowed
    }

    pub(super) fn is_head(&self) -> bool {
        self.head.method() == Method::HEAD
    }
}

/// A [`Site`]'s answer. The listener adds its length.
#[must_use]
pub struct Response {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Body,
}

pub(super) enum Body {
    Small(Vec<u8>),
    Download { length: u64, reader: Box<dyn Read + Send> },
}

impl Response {
    /// One with no body.
    ///
    /// # Panics
    /// Unless `status` has three digits.
    pub fn new(status: u16) -> Self {
        let status = StatusCode::from_u16(status).expect("a status has three digits");
        Self { status, headers: HeaderMap::new(), body: Body::Small(Vec::new()) }
            .header("x-content-type-options", "nosniff")
    }

    /// One that says a line of plain text.
    pub fn text(status: u16, line: &str) -> Self {
        Self::new(status)
            .header("content-type", "text/plain; charset=utf-8")
            .body(format!("{line}\n"))
    }

    /// Sets a header, unless `value` holds what no header may, such as a line end.
    ///
    /// # Panics
    /// Unless `name` is a header's name in lower case.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.headers.insert(header::HeaderName::from_static(name), value);
        }
        self
    }

    /// Sets a body of a few kilobytes, which the client must take within the time for a handshake.
    pub fn body(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { body: Body::Small(bytes.into()), ..self }
    }

    /// Sets a body of any size, which is read as the client takes it. Reading may block on the disk.
    pub fn download(self, length: u64, reader: impl Read + Send + 'static) -> Self {
        Self { body: Body::Download { length, reader: Box::new(reader) }, ..self }
    }
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response").field("status", &self.status).finish_non_exhaustive()
    }
}
