//! Sends the queued events along their routes. Hooks start this, detached.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;
use syntaur_core::env::Env;
use syntaur_core::notify::{self, Event, Outbox};
use syntaur_core::policy::automation::{Destination, Format, Route};
use syntaur_core::policy::{Policy, Project};
use syntaur_core::state::State;
use syntaur_core::{Result, paths, platform, process};

use crate::app::App;

/// Before the second and the third attempt.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
/// After this, each route gets one attempt, so that a dead one cannot hold up the queue.
const RETRIES_END: Duration = Duration::from_mins(1);

#[derive(clap::Args, Debug)]
pub struct Args {}

struct Failure {
    cause: String,
    may_pass: bool,
}

impl Failure {
    fn lasting(cause: String) -> Self {
        Self { cause, may_pass: false }
    }
}

pub fn run(app: &App, _: &Args) -> Result<()> {
    let (env, state, started) = (&app.env, State::new(&app.env), Instant::now());
    Outbox::new(&state).drain(|event| {
        let project =
            event.project.as_deref().and_then(|dir| Project::containing(env, &paths::resolve(dir)));
        let policy = Policy::new(env, Policy::user_layer(env), project);
        let deliver = |route: &Route, dir: &Path| {
            let mut pauses = PAUSES.into_iter().take_while(|_| started.elapsed() < RETRIES_END);
            while let Err(failure) = send(env, route, dir, event) {
                let Some(pause) = pauses.next().filter(|_| failure.may_pass) else {
                    return state.record_failure(
                        "notify",
                        &format!(
                            "\"{}\" did not reach {}: {}",
                            event.title, route.destination, failure.cause
                        ),
                    );
                };
                std::thread::sleep(pause);
            }
        };
        // The queue is open to agents, so it chooses the folder only for that project's own routes.
        let dir_of = |index| {
            policy
                .root
                .as_deref()
                .filter(|_| index >= policy.user.settings.notify.len())
                .unwrap_or(&env.home)
        };
        std::thread::scope(|threads| {
            for (index, route) in policy
                .trusted(|settings| &settings.notify)
                .enumerate()
                .filter(|(_, route)| route.takes(event.event))
            {
                threads.spawn(move || deliver(route, dir_of(index)));
            }
        });
    })
}

fn send(env: &Env, route: &Route, dir: &Path, event: &Event) -> Result<(), Failure> {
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
            process::run(&argv.filled(&values), dir, &format!("{data}\n"), route.timeout)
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
    pieces.map(notify::variable_at).try_fold(start, |text, (name, rest)| {
        let value = if name.is_empty() { Some("$") } else { env.var(name) };
        Ok(text
            + value.ok_or_else(|| {
                Failure::lasting(format!("{name} is not set in the agent's environment"))
            })?
            + rest)
    })
}

/// The library's own messages can quote the URL, so none is passed on.
fn post(url: &str, body: &str, timeout: Duration) -> Result<(), Failure> {
    let is_local =
        ["://127.0.0.1", "://localhost", "://[::1]"].iter().any(|host| url.contains(host));
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .http_status_as_error(false);
    let agent = if is_local { config.proxy(None) } else { config }.build().new_agent();
    let (cause, may_pass) = match agent
        .post(url)
        .content_type("application/json")
        .send(body)
        .map(|response| response.status())
    {
        Ok(status) if status.is_success() => return Ok(()),
        Ok(status) => (
            format!("it answered {status}"),
            status.is_server_error() || [408, 429].contains(&status.as_u16()),
        ),
        Err(ureq::Error::Timeout(_)) => {
            (format!("it did not answer within {} s", timeout.as_secs_f32()), true)
        }
        Err(ureq::Error::Io(error)) => (format!("the connection failed: {}", error.kind()), true),
        Err(ureq::Error::HostNotFound) => ("its host was not found".to_owned(), true),
        Err(ureq::Error::BadUri(_) | ureq::Error::Http(_)) => {
            ("its URL is not valid".to_owned(), false)
        }
        Err(_) => ("the connection failed".to_owned(), true),
    };
    Err(Failure { cause, may_pass })
}
