//! The embedded pages, which `ui/` builds.

use std::sync::LazyLock;

use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use syntaur_core::format::names::fingerprint;

macro_rules! assets {
    ($($name:literal: $kind:literal),* $(,)?) => {
        [$(($name, $kind, include_bytes!(concat!("../ui/dist/", $name)))),*]
    };
}

/// The first is the page itself, which every other path also gets.
static ASSETS: [(&str, &str, &[u8]); 9] = assets![
    "index.html": "text/html; charset=utf-8",
    "app.js": "text/javascript; charset=utf-8",
    "diffs.js": "text/javascript; charset=utf-8",
    "editor.js": "text/javascript; charset=utf-8",
    "layout.js": "text/javascript; charset=utf-8",
    "app.css": "text/css; charset=utf-8",
    "icon.svg": "image/svg+xml",
    "inter.woff2": "font/woff2",
    "licenses.txt": "text/plain; charset=utf-8",
];

static TAGS: LazyLock<[String; ASSETS.len()]> =
    LazyLock::new(|| ASSETS.map(|(_, _, bytes)| format!("\"{}\"", fingerprint(bytes))));

pub async fn serve(uri: Uri, headers: HeaderMap) -> Response {
    let wanted = uri.path().trim_start_matches('/');
    let found = ASSETS.iter().position(|(name, ..)| *name == wanted).unwrap_or(0);
    let (_, kind, bytes) = ASSETS[found];
    let tag = TAGS[found].as_str();
    let caching = [(header::ETAG, tag), (header::CACHE_CONTROL, "no-cache")];
    if headers.get(header::IF_NONE_MATCH).is_some_and(|known| known == tag) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(header::CONTENT_TYPE, kind)], bytes).into_response()
}
