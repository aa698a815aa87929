//! What the end of an attempt means, if its work is still in progress.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use syntaur_core::hosts::Host;
use syntaur_core::sys::time::Timestamp;

use super::watch::Watched;
use crate::Run;
use crate::attempt::Ending;
use crate::events::Halt;
use crate::trouble::Trouble;

/// With this status, the one that Unix has for a passing failure, any program asks for a pause.
const TEMPORARY_FAILURE: i32 = 75;
const CANNOT_RUN: [i32; 2] = [126, 127];

pub enum Verdict {
    /// It costs an attempt, for this cause.
    Failed(String),
    /// The host could not open the conversation again, so the next attempt starts a new one.
    LostConversation,
    /// The run pauses, for as long as the host said if it did.
    RateLimited(String, Option<Duration>),
    /// The model could not be reached.
    Outage(String),
    Halt(Halt),
}

pub fn missing_hook(host: Host) -> Halt {
    let profile = host.profile();
    Halt::Fault {
        cause: format!(
            "Syntaur's hook did not run in {}, so nothing would hold its agents to their work",
            host.title()
        ),
        fix: format!("run `syntaur {}`, {}", profile.setup_command, profile.after_setup),
    }
}

pub fn fault(cause: String) -> Halt {
    Halt::Fault {
        cause,
        fix: "mend that, then start the run again; no attempt was counted".to_owned(),
    }
}

pub fn of(run: &Run, agent: &Watched, ending: &Ending) -> Verdict {
    let status = match ending {
        Ending::NotClaimed(error) => {
            return Verdict::Failed(format!("it could not be started: {error}"));
        }
        Ending::NotStarted(error) => return Verdict::Halt(fault(error.to_string())),
        Ending::Exited(status) => *status,
    };
    let signs = agent.observed.signs();
    let words = Some(signs.last_words())
        .filter(|it| !it.is_empty())
        .map(|it| format!(". It last said: {it}"));
    let cause = format!("{}{}", how_it_ended(run, agent, status), words.unwrap_or_default());
    let Some(host) = run.agent.host() else {
        return match status.code() {
            Some(TEMPORARY_FAILURE) => Verdict::RateLimited(cause, None),
            Some(code) if CANNOT_RUN.contains(&code) => Verdict::Halt(fault(cause)),
            _ => Verdict::Failed(cause),
        };
    };
    let complaint = if signs.has_model_answered { signs.complaint() } else { signs.last_words() };
    let until_reset =
        signs.limit_resets_at.and_then(|at| at.duration_since(Timestamp::now()).try_into().ok());
    match Trouble::in_complaint(&complaint) {
        Some(Trouble::Account) => {
            Verdict::Halt(fault(format!("{} cannot work: {complaint}", host.title())))
        }
        Some(Trouble::RateLimit(wait)) => Verdict::RateLimited(complaint, until_reset.or(wait)),
        None if status.signal().is_some() || agent.has_stalled => Verdict::Failed(cause),
        None if agent.has_hook_run() && (signs.has_model_answered || status.success()) => {
            Verdict::Failed(cause)
        }
        None if agent.has_hook_run() => Verdict::Outage(cause),
        None if signs.has_model_answered || status.success() => Verdict::Halt(missing_hook(host)),
        None if agent.is_resumed => Verdict::LostConversation,
        None => Verdict::Halt(fault(cause)),
    }
}

fn how_it_ended(run: &Run, agent: &Watched, status: ExitStatus) -> String {
    let name = run.agent.name();
    match (status.code(), status.signal()) {
        _ if agent.has_stalled => format!("{name} stalled, and was ended"),
        (Some(0), _) => format!("{name} ended without handing the work in"),
        (Some(code), _) => format!("{name} exited with status {code}"),
        (None, signal) => format!("{name} was killed by signal {}", signal.unwrap_or_default()),
    }
}
