//! The parts of hooks.yaml that run commands, send events and set budgets.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

pub use super::argv::Argv;
use super::file::{List, Unit, amount, checked, parsed};
use super::prices::{parse_dollars, parse_tokens};
use super::{Globs, Settings};
use crate::model::event::{Kind, Severity};

/// Hosts give the hook ten minutes for a tool call.
pub const MAX_HOOK_TIME: Duration = Duration::from_secs(570);
const MAX_SECONDS: u64 = 24 * 3600;

/// Seconds, or a time such as `90s`, `2m` or `500ms`.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(extend("type" = ["number", "string"]))]
pub struct Timeout(#[schemars(with = "String")] pub Duration);

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer, |text| {
            let seconds =
                text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            let time =
                seconds.or_else(|| text.parse::<jiff::SignedDuration>().ok()?.try_into().ok());
            let time = time.filter(|time| !time.is_zero() && time.as_secs() <= MAX_SECONDS);
            time.map(Self).ok_or_else(|| {
                format!("`{text}` is not a time of up to a day, such as 30 (seconds) or 2m")
            })
        })
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `paths` and `run`")]
pub struct OnEdit {
    /// The files that set it off; all, if left out.
    #[serde(default)]
    pub paths: Globs,
    /// With `{file}` it runs once for each changed file, and otherwise once.
    pub run: Argv,
    /// 30 seconds, if left out; five minutes in the background.
    timeout: Option<Timeout>,
    /// Let the agent go on, and tell it of a failure at a later call.
    #[serde(default)]
    pub background: bool,
}

impl OnEdit {
    pub fn timeout(&self) -> Duration {
        let default = Duration::from_secs(if self.background { 300 } else { 30 });
        self.timeout.map_or(default, |timeout| timeout.0)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map such as {run: [npm, test]}")]
pub struct Check {
    pub run: Argv,
    /// Five minutes, if left out.
    timeout: Option<Timeout>,
}

impl Check {
    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(Duration::from_mins(5), |timeout| timeout.0)
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a map such as {setup: [{run: [npm, ci]}]}")]
pub struct Worktree {
    /// Commands that make a new worktree ready to use.
    pub setup: Vec<Check>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Json,
    Slack,
}

#[derive(Debug)]
pub enum Destination {
    Webhook(String, Format),
    Command(Argv),
    Log(String),
}

#[derive(Debug, JsonSchema)]
#[schemars(with = "WrittenRoute")]
pub struct Route {
    events: Vec<Kind>,
    severity: Severity,
    pub destination: Destination,
    pub timeout: Duration,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Route")]
struct WrittenRoute {
    /// All, if left out.
    events: List<Kind>,
    /// The least that an event must have.
    severity: Option<Severity>,
    /// A URL to post to. `${NAME}` is taken from the environment.
    webhook: Option<String>,
    /// The shape of the webhook's body.
    format: Option<Format>,
    /// A command, which gets the event as JSON on standard input.
    #[serde(alias = "command")]
    run: Option<Argv>,
    /// A file that gets a line of JSON for each event.
    log: Option<String>,
    /// For one attempt; ten seconds, if left out.
    timeout: Option<Timeout>,
}

impl TryFrom<WrittenRoute> for Route {
    type Error = String;

    fn try_from(written: WrittenRoute) -> Result<Self, String> {
        let destination = match (written.webhook, written.run, written.log) {
            (Some(url), None, None) => {
                Destination::Webhook(url, written.format.unwrap_or_default())
            }
            (None, Some(argv), None) => Destination::Command(argv),
            (None, None, Some(file)) => Destination::Log(file),
            _ => return Err("a route has exactly one of `webhook`, `run` and `log`".into()),
        };
        let timeout = written.timeout.map_or(Duration::from_secs(10), |timeout| timeout.0);
        Ok(Self {
            events: written.events.0,
            severity: written.severity.unwrap_or(Severity::Info),
            destination,
            timeout,
        })
    }
}

impl<'de> Deserialize<'de> for Route {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked::<WrittenRoute, _, _>(deserializer, None)
    }
}

impl Route {
    /// Names the route in the queue without giving away its URL.
    pub fn id(&self) -> String {
        crate::format::names::fingerprint(format!("{:?}", self.destination).as_bytes())
    }

    pub fn takes(&self, kind: Kind) -> bool {
        (self.events.is_empty() || self.events.contains(&kind)) && kind.severity() >= self.severity
    }
}

/// A URL's path, query and credentials may be its secret, so only its host is ever shown.
impl fmt::Display for Destination {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Webhook(url, _) => {
                let after_scheme = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
                let authority = after_scheme.split(['/', '?', '#']).next().unwrap_or_default();
                let host = authority.rsplit('@').next().unwrap_or_default();
                write!(out, "the webhook at {host}")
            }
            Self::Command(argv) => write!(out, "`{}`", argv.0[0]),
            Self::Log(file) => write!(out, "the log {file}"),
        }
    }
}

#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(extend("type" = ["integer", "string"]))]
pub struct Amount(pub u64);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer, |text| amount(text, Unit::Things).map(Self))
    }
}

#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(extend("type" = ["integer", "string"]))]
pub struct Percent(pub u64);

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer, |text| {
            let percent = text
                .trim_end_matches(['%', ' '])
                .parse()
                .ok()
                .filter(|percent| (1..=100).contains(percent));
            percent.map(Self).ok_or_else(|| format!("`{text}` is not a percentage from 1 to 100"))
        })
    }
}

/// Tokens, such as `2M`, or dollars, such as `$20`.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(with = "Amount")]
pub enum Limit {
    Tokens(u64),
    Dollars(f64),
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer, |text| match text {
            _ if text.starts_with('$') => parse_dollars(text).map(Self::Dollars),
            // Rounded to tokens, `0.50` or `19.99` would be spent by the first message.
            _ if text.contains('.') && parse_dollars(text).is_ok() => {
                Err(format!("`{text}` is not a number of tokens; for dollars, write ${text}"))
            }
            _ => parse_tokens(text).map(Self::Tokens),
        })
    }
}

impl Limit {
    /// Returns the lower of two limits, or both if they count different things.
    pub fn lowest(limits: [Option<Self>; 2]) -> Vec<Self> {
        match limits {
            [Some(Self::Tokens(one)), Some(Self::Tokens(other))] => {
                vec![Self::Tokens(one.min(other))]
            }
            [Some(Self::Dollars(one)), Some(Self::Dollars(other))] => {
                vec![Self::Dollars(one.min(other))]
            }
            _ => limits.into_iter().flatten().collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a map such as {session: 2M}"
)]
pub struct Budget {
    /// For one session.
    pub session: Option<Limit>,
    /// For one assignment, over all its sessions.
    pub assignment: Option<Limit>,
    /// The percentage of a limit at which to warn; 80, if left out.
    pub warn_at: Option<Percent>,
}

/// Describes everything in `settings` that would run or send something.
pub(super) fn describe(settings: &Settings) -> Vec<String> {
    let on_edit = settings.on_edit.iter().map(|entry| format!("runs `{}` after edits", entry.run));
    let on_commit =
        settings.before_commit.iter().map(|check| format!("runs `{}` before commits", check.run));
    let on_complete = settings
        .before_complete
        .iter()
        .map(|check| format!("runs `{}` before review, completion and merging", check.run));
    let setup =
        settings.worktree.setup.iter().map(|it| format!("runs `{}` in each new worktree", it.run));
    let routes = settings.notify.iter().map(|route| match &route.destination {
        Destination::Command(argv) => format!("runs `{argv}` on events"),
        Destination::Webhook(url, _) if url.contains('$') => {
            let names = url.split('$').skip(1).map(|rest| variable_at(rest).0);
            format!(
                "sends events to {}, with {} from your environment",
                route.destination,
                names.collect::<Vec<_>>().join(", ")
            )
        }
        destination => format!("sends events to {destination}"),
    });
    on_edit.chain(on_commit).chain(on_complete).chain(setup).chain(routes).collect()
}

/// Splits what follows a `$` into the variable's name and the text after it.
pub fn variable_at(text: &str) -> (&str, &str) {
    let braced = text.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    braced.unwrap_or_else(|| {
        text.split_at(
            text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                .unwrap_or(text.len()),
        )
    })
}

impl Settings {
    /// Says whether anything here starts a program, rather than only sending a request or setting a
    /// level.
    pub fn runs_commands(&self) -> bool {
        let is_command = |route: &Route| matches!(route.destination, Destination::Command(_));
        !(self.on_edit.is_empty()
            && self.before_commit.is_empty()
            && self.before_complete.is_empty()
            && self.worktree.setup.is_empty())
            || self.notify.iter().any(is_command)
    }
}
