//! Answering a request with a file.

use std::fs::{File, Metadata};
use std::time::{Duration, UNIX_EPOCH};

use percent_encoding::percent_decode_str;
use retick_transport::websocket::{Request, Response};

use super::folder::Folder;

/// The best first, each with the ending of its file.
const ENCODINGS: [(&str, &str); 2] = [("br", "br"), ("gzip", "gz")];
/// A compressed file that is older than its original by more than a copy takes is of an older build.
const MAX_COMPRESSED_LEAD: Duration = Duration::from_secs(60);

pub(super) fn answer(folder: &Folder, request: &Request) -> Response {
    find(folder, request).unwrap_or_else(|| Response::text(404, "not found"))
}

fn find(folder: &Folder, request: &Request) -> Option<Response> {
    let mut path = percent_decode_str(request.path().strip_prefix('/')?).decode_utf8().ok()?;
    if request.path().ends_with('/') {
        path += "index.html";
    }
    let Some(original) = folder.file(&path) else {
        folder.file(&format!("{path}/index.html"))?;
        // The page's relative links need the slash.
        let query = request.query().map(|query| format!("?{query}")).unwrap_or_default();
        return Some(Response::new(307).header("location", &format!("{}/{query}", request.path())));
    };
    let (encoding, (file, metadata)) =
        compressed(folder, &path, &original.1, request).unwrap_or(("identity", original));
    let tag = format!("\"{:x}-{:x}-{encoding}\"", modified(&metadata).as_nanos(), metadata.len());
    let mut known = request.header("if-none-match").unwrap_or_default().split(',');
    let is_known = known.any(|known| known.trim().trim_start_matches("W/") == tag);
    // Always asked for again, since a page of one build cannot play on a relay of another.
    let response = Response::new(if is_known { 304 } else { 200 })
        .header("cache-control", "no-cache")
        .header("vary", "accept-encoding")
        .header("etag", &tag);
    if is_known {
        return Some(response);
    }
    let response =
        response.header("content-type", media_type(&path)).download(metadata.len(), file);
    Some(if encoding == "identity" {
        response
    } else {
        response.header("content-encoding", encoding)
    })
}

fn compressed(
    folder: &Folder,
    path: &str,
    original: &Metadata,
    request: &Request,
) -> Option<(&'static str, (File, Metadata))> {
    let accepted = request.header("accept-encoding")?;
    ENCODINGS.into_iter().filter(|(name, _)| accepts(accepted, name)).find_map(|(name, ending)| {
        let (file, metadata) = folder.file(&format!("{path}.{ending}"))?;
        let is_fresh = modified(&metadata) + MAX_COMPRESSED_LEAD >= modified(original);
        is_fresh.then_some((name, (file, metadata)))
    })
}

fn accepts(header: &str, encoding: &str) -> bool {
    header.split(',').any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, ""));
        let weight = weight.trim().strip_prefix("q=").and_then(|it| it.parse::<f32>().ok());
        name.trim().eq_ignore_ascii_case(encoding) && weight != Some(0.0)
    })
}

fn modified(metadata: &Metadata) -> Duration {
    metadata.modified().ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

fn media_type(path: &str) -> &'static str {
    match &*path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase() {
        "html" | "htm" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" | "toml" | "ron" | "wgsl" => "text/plain; charset=utf-8",
        "wasm" => "application/wasm",
        "json" | "map" => "application/json",
        "webmanifest" => "application/manifest+json",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "svg" => "image/svg+xml",
        "ico" => "image/x-icon",
        "ktx2" => "image/ktx2",
        "glb" => "model/gltf-binary",
        "gltf" => "model/gltf+json",
        "wav" => "audio/wav",
        "ogg" | "opus" => "audio/ogg",
        "mp3" => "audio/mpeg",
        "mp4" => "video/mp4",
        "webm" => "video/webm",
        "ttf" => "font/ttf",
        "otf" => "font/otf",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
