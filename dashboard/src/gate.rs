//! What every request must show: a loopback Host, no foreign Origin, and the user's token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

use crate::failure::Failure;
use crate::{Shared, address};

const A_YEAR_IN_SECONDS: u32 = 365 * 24 * 60 * 60;
const HOW_TO_GET_IN: &str = "open the address that `syntaur dashboard --print-url` prints; \
    a script sends the token from that address as `Authorization: Bearer TOKEN`";
const SIGN_IN_PAGE: &str = include_str!("sign-in.html");
/// Without the token no style sheet can be fetched, so that page has its styles inline.
const SIGN_IN_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub async fn admit(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let mut response = match intercept(&shared, &request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    for (name, text) in HEADERS {
        headers.entry(name).or_insert(HeaderValue::from_static(text));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// Answers a request that is turned away, or that signs in. Returns `None` for one that may go on.
fn intercept(shared: &Shared, request: &Request) -> Option<Response> {
    let (headers, path) = (request.headers(), request.uri().path());
    if let Err(why) = check_site(headers) {
        return Some(Failure::new(StatusCode::FORBIDDEN, why).into_response());
    }
    let token = address::current_token(&shared.env).unwrap_or_default();
    let is_token =
        |given: &str| !token.is_empty() && bool::from(given.as_bytes().ct_eq(token.as_bytes()));
    let cookie = format!("syntaur-{}=", shared.address.port);
    let is_page = request.method() == Method::GET && !path.starts_with("/api/") && path != "/ws";

    let query = request.uri().query().unwrap_or_default().split('&');
    let (offered, rest): (Vec<_>, Vec<_>) = query.partition(|pair| pair.starts_with("token="));
    if is_page && offered.iter().any(|pair| is_token(&pair["token=".len()..])) {
        // The token leaves the address bar. A path that opened with `//` would name another site.
        let place = format!("/{}?{}", path.trim_start_matches(['/', '\\']), rest.join("&"));
        let cookie =
            format!("{cookie}{token}; Path=/; Max-Age={A_YEAR_IN_SECONDS}; HttpOnly; SameSite=Lax");
        let redirect = Redirect::to(place.trim_end_matches('?'));
        return Some(([(header::SET_COOKIE, cookie)], redirect).into_response());
    }

    let bearer = text(headers, &header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"))
        .map(|(_, given)| given.trim());
    // Other servers on this host may have set cookies that are not ASCII.
    let cookies = headers.get(header::COOKIE).map_or(&[][..], HeaderValue::as_bytes);
    let cookies = String::from_utf8_lossy(cookies);
    let ours = cookies.split(';').filter_map(|pair| pair.trim().strip_prefix(&cookie));
    if bearer.into_iter().chain(ours).any(is_token) {
        return None;
    }
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    Some(if is_page {
        let policy = [(header::CONTENT_SECURITY_POLICY, SIGN_IN_POLICY)];
        (StatusCode::UNAUTHORIZED, challenge, policy, Html(SIGN_IN_PAGE)).into_response()
    } else {
        let why = format!("the dashboard needs your token: {HOW_TO_GET_IN}");
        (challenge, Failure::new(StatusCode::UNAUTHORIZED, why).of_kind("signed-out"))
            .into_response()
    })
}

/// Checking the Host header stops DNS rebinding. Any port will do, since a tunnel may change it.
fn check_site(headers: &HeaderMap) -> Result<(), &'static str> {
    let host = text(headers, &header::HOST).unwrap_or_default();
    let without_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = without_port.map_or(host, |(name, _)| name);
    if !["127.0.0.1", "localhost", "[::1]"].iter().any(|ours| ours.eq_ignore_ascii_case(name)) {
        return Err("the dashboard answers only as 127.0.0.1 or localhost");
    }
    match headers.get(header::ORIGIN) {
        Some(origin) if *origin != format!("http://{host}") => {
            Err("the dashboard takes no requests from other sites' pages")
        }
        _ => Ok(()),
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
