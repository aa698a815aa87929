//! One attempt to get one event to one destination.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde_json::json;
use syntaur_core::model::event::Event;
use syntaur_core::policy::automation::{Destination, Format, Route, variable_at};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::{paths, platform};
use ureq::tls::{RootCerts, TlsConfig};

pub struct Failure {
    pub cause: String,
    pub may_pass: bool,
    /// The server's `Retry-After` header.
    pub retry_after: Option<String>,
}

impl Failure {
    fn lasting(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), may_pass: false, retry_after: None }
    }

    fn passing(cause: impl Into<String>) -> Self {
        Self { may_pass: true, ..Self::lasting(cause) }
    }
}

pub fn send(env: &Env, route: &Route, dir: &Path, event: &Event) -> Result<(), Failure> {
    let data = json!(event);
    match &route.destination {
        Destination::Webhook(url, Format::Json) => {
            post(&expanded(env, url)?, &data.to_string(), route.timeout)
        }
        Destination::Webhook(url, Format::Slack) => {
            // Slack reads `<!channel>` and `<url|text>` as markup.
            let text = format!("*{}*\n{}", event.title, event.message)
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            post(&expanded(env, url)?, &json!({"text": text.trim_end()}).to_string(), route.timeout)
        }
        Destination::Command(argv) => {
            // An agent wrote this text, and must not turn it into an option.
            let field =
                |name| data[name].as_str().unwrap_or_default().trim_start_matches(['-', ' ']);
            let values = ["title", "message", "assignment", "event", "severity"]
                .map(|name| (name, field(name)));
            argv.filled(&values)
                .run(dir, &format!("{data}\n"), route.timeout)
                .failure
                .map_or(Ok(()), |failure| Err(Failure::lasting(format!("it {failure}"))))
        }
        Destination::Log(file) => {
            let path = dir.join(paths::expand_home(Path::new(&expanded(env, file)?), &env.home));
            let append = || {
                std::fs::create_dir_all(path.parent().unwrap_or(dir))?;
                platform::open_private_log(&path)?.write_all(format!("{data}\n").as_bytes())
            };
            append().map_err(|error| Failure::lasting(error.to_string()))
        }
    }
}

fn expanded(env: &Env, template: &str) -> Result<String, Failure> {
    let mut pieces = template.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.map(variable_at).try_fold(start, |text, (name, rest)| {
        let value = if name.is_empty() { Some("$") } else { env.var(name) };
        Ok(text
            + value.ok_or_else(|| {
                Failure::lasting(format!("{name} is not set in the agent's environment"))
            })?
            + rest)
    })
}

fn post(url: &str, body: &str, timeout: Duration) -> Result<(), Failure> {
    let is_local =
        ["://127.0.0.1", "://localhost", "://[::1]"].iter().any(|host| url.contains(host));
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .http_status_as_error(false);
    let agent = if is_local { config.proxy(None) } else { config }.build().new_agent();
    let sent = agent.post(url).content_type("application/json").send(body);
    let response = sent.map_err(|error| without_url(&error, timeout))?;
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let retry_after = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
    Err(Failure {
        cause: format!("it answered {status}"),
        may_pass: status.is_server_error() || [408, 429].contains(&status.as_u16()),
        retry_after: retry_after.map(str::to_owned),
    })
}

/// The library's own messages can quote the URL, which is often a secret.
fn without_url(error: &ureq::Error, timeout: Duration) -> Failure {
    match error {
        ureq::Error::Timeout(_) => {
            Failure::passing(format!("it did not answer within {} s", timeout.as_secs_f32()))
        }
        ureq::Error::Io(error) => Failure::passing(format!("the connection failed: {error}")),
        ureq::Error::Rustls(error) => Failure::passing(format!("the connection failed: {error}")),
        ureq::Error::HostNotFound => Failure::passing("its host was not found"),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => Failure::lasting("its URL is not valid"),
        _ => Failure::passing("the connection failed"),
    }
}
