//! One attempt to get one event to one destination.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde_json::json;
use syntaur_core::model::event::Event;
use syntaur_core::policy::Launch;
use syntaur_core::policy::automation::{Destination, Format, Route, variable_at};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::{paths, platform};
use ureq::tls::{RootCerts, TlsConfig};

pub struct Failure {
    pub cause: String,
    pub is_temporary: bool,
    /// The server's `Retry-After` header.
    pub retry_after: Option<String>,
}

impl Failure {
    fn permanent(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), is_temporary: false, retry_after: None }
    }

    fn temporary(cause: impl Into<String>) -> Self {
        Self { is_temporary: true, ..Self::permanent(cause) }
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
            match argv
                .filled(&values)
                .run(Launch { input: &format!("{data}\n"), ..Launch::in_dir(dir) }, route.timeout)
                .failure
            {
                Some(failure) => Err(Failure::permanent(format!("it {failure}"))),
                None => Ok(()),
            }
        }
        Destination::Log(file) => {
            let path = dir.join(paths::expand_home(Path::new(&expanded(env, file)?), &env.home));
            let append = || {
                std::fs::create_dir_all(path.parent().unwrap_or(dir))?;
                platform::open_private_log(&path)?.write_all(format!("{data}\n").as_bytes())
            };
            append().map_err(|error| Failure::permanent(error.to_string()))
        }
    }
}

/// Fills in the environment variables that `template` names.
fn expanded(env: &Env, template: &str) -> Result<String, Failure> {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.map(variable_at) {
        let value = if name.is_empty() { Some("$") } else { env.var(name) };
        let Some(value) = value else {
            return Err(Failure::permanent(format!(
                "{name} is not set in the agent's environment"
            )));
        };
        text.push_str(value);
        text.push_str(rest);
    }
    Ok(text)
}

fn post(url: &str, body: &str, timeout: Duration) -> Result<(), Failure> {
    let address = url.parse::<ureq::http::Uri>().unwrap_or_default();
    let is_local = matches!(address.host(), Some("127.0.0.1" | "localhost" | "[::1]"));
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
        is_temporary: status.is_server_error() || [408, 429].contains(&status.as_u16()),
        retry_after: retry_after.map(str::to_owned),
    })
}

/// Words a failure afresh, since the library's own messages can quote the URL, which is often a
/// secret.
fn without_url(error: &ureq::Error, timeout: Duration) -> Failure {
    match error {
        ureq::Error::Timeout(_) => {
            Failure::temporary(format!("it did not answer within {} s", timeout.as_secs_f32()))
        }
        ureq::Error::Io(error) => Failure::temporary(format!("the connection failed: {error}")),
        ureq::Error::Rustls(error) => Failure::temporary(format!("the connection failed: {error}")),
        ureq::Error::HostNotFound => Failure::temporary("its host was not found"),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => Failure::permanent("its URL is not valid"),
        _ => Failure::temporary("the connection failed"),
    }
}
