//! HTTP/1.1 with one request to a connection, so that no idle one holds a place.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::server::write_response;
use tokio_tungstenite::tungstenite::http::{self, HeaderValue, StatusCode, Version, header};

use super::site::{Body, Response};
use super::tcp::Stream;

const MAX_HEAD_BYTES: usize = 16 * 1024;
const MAX_HEADERS: usize = 100;
const CHUNK_BYTES: u64 = 64 * 1024;
/// A download that takes no chunk for this long is given up.
const CHUNK_TIMEOUT: Duration = Duration::from_secs(30);
const HANG_UP_TIMEOUT: Duration = Duration::from_secs(1);

type Head = http::Request<()>;

/// The request's head and what came after it, or the answer to one that cannot be read.
pub(super) async fn read_request(
    stream: &mut Stream,
) -> io::Result<Result<(Head, Vec<u8>), Response>> {
    let (mut bytes, mut chunk) = (Vec::new(), [0; 2048]);
    while bytes.len() < MAX_HEAD_BYTES {
        let count = stream.read(&mut chunk).await?;
        if count == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        bytes.extend_from_slice(&chunk[..count]);
        // Or a head that comes byte by byte would be parsed thousands of times.
        if chunk[..count].contains(&b'\n') {
            match parse(&bytes) {
                Ok(Some((request, length))) => return Ok(Ok((request, bytes.split_off(length)))),
                Ok(None) => {}
                Err(_) => return Ok(Err(Response::text(400, "this is not an HTTP request"))),
            }
        }
    }
    Ok(Err(Response::text(431, "the request's headers are too long")))
}

fn parse(bytes: &[u8]) -> Result<Option<(Head, usize)>, Box<dyn std::error::Error>> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(length) = parsed.parse(bytes)? else { return Ok(None) };
    let request = http::Request::builder()
        .method(parsed.method.unwrap_or_default())
        .uri(parsed.path.unwrap_or_default())
        .version(if parsed.version == Some(0) { Version::HTTP_10 } else { Version::HTTP_11 });
    let request = parsed.headers.iter().fold(request, |it, line| it.header(line.name, line.value));
    Ok(Some((request.body(())?, length)))
}

pub(super) fn encode_head(head: &http::Response<()>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_response(&mut bytes, head).map_err(io::Error::other)?;
    Ok(bytes)
}

/// Sends `response`, and ends the connection.
pub(super) async fn respond(
    mut stream: Stream,
    response: Response,
    is_head: bool,
) -> io::Result<()> {
    let Response { status, mut headers, body } = response;
    let length = match &body {
        Body::Small(bytes) => bytes.len() as u64,
        Body::Download { length, .. } => *length,
    };
    if status != StatusCode::NOT_MODIFIED {
        headers.insert(header::CONTENT_LENGTH, length.into());
    }
    headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    let mut head = http::Response::new(());
    (*head.status_mut(), *head.headers_mut()) = (status, headers);
    let head = encode_head(&head)?;
    match body {
        _ if is_head => write(&mut stream, &head).await?,
        Body::Small(bytes) => write(&mut stream, &[head, bytes].concat()).await?,
        Body::Download { reader, .. } => {
            write(&mut stream, &head).await?;
            copy(reader.take(length), &mut stream).await?;
        }
    }
    // Closing a socket with something unread resets it, which can cost the client the answer.
    let hang_up = async {
        stream.shutdown().await?;
        tokio::io::copy(&mut stream.take(CHUNK_BYTES), &mut tokio::io::sink()).await
    };
    let _ = timeout(HANG_UP_TIMEOUT, hang_up).await;
    Ok(())
}

async fn copy(mut reader: impl Read + Send + 'static, stream: &mut Stream) -> io::Result<()> {
    loop {
        let read = spawn_blocking(move || {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
            (&mut reader).take(CHUNK_BYTES).read_to_end(&mut chunk).map(|_| (reader, chunk))
        });
        let chunk;
        (reader, chunk) = read.await??;
        if chunk.is_empty() {
            return Ok(());
        }
        write(stream, &chunk).await?;
    }
}

pub(super) async fn write(stream: &mut Stream, bytes: &[u8]) -> io::Result<()> {
    let written = async {
        stream.write_all(bytes).await?;
        stream.flush().await
    };
    timeout(CHUNK_TIMEOUT, written).await?
}
