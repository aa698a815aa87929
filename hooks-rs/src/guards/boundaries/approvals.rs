//! The `syntaur` commands that are the user's to decide, since they would move the boundary or
//! pass judgement on work.

use syntaur_core::format::names::shell_word;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::Guard;
use syntaur_core::store::Store;
use syntaur_core::store::claims::Standing;
use syntaur_core::store::sessions::Liveness;

use crate::context::CallContext;
use crate::effects::{Run, holes};
use crate::guards::{Finding, MAX_FINDINGS};
use crate::hosts;
use crate::shell::options::Options;

pub const TERMINAL: &str = "Ask the user to run this in their own terminal";
const VALUED: &str = "--dir --mission --assignment --reason --agent --workspace --branch --summary --title --decision";
const LIFECYCLE: [&str; 8] =
    ["assign", "start", "review", "complete", "block", "unblock", "fail", "reopen"];

/// These two are put to the user whatever hooks.yaml says, since they decide what it may say.
pub fn check_always(context: &CallContext, runs: &[Run]) -> Vec<Finding> {
    let question = |verb: &str, options: &Options| match verb {
        "trust" if !options.has("--revoke") => {
            Some(("trust", "trusting a project lets its commands run outside the sandbox".into()))
        }
        "uninstall" => Some(("uninstall", "this removes Syntaur's hooks".into())),
        _ => None,
    };
    let findings =
        runs.iter().filter_map(|run| ask(context, run, question).or_else(|| on_host_command(run)));
    findings
        .map(|finding| Finding { guard: Guard::Boundaries.id(), ..finding })
        .take(MAX_FINDINGS)
        .collect()
}

/// The hosts' own ways of uninstalling.
fn on_host_command(run: &Run) -> Option<Finding> {
    let options = ["claude", "codex"]
        .contains(&&*run.program)
        .then(|| Options::parse(&run.args, "-s -c --scope --config"))?;
    let is_ours = |name: &str| name.split('@').next() == Some("syntaur");
    let ends_hooks = match options.operands[..] {
        _ if options.has("-h --help") => false,
        ["plugin" | "plugins", "disable" | "uninstall" | "remove", name, ..]
        | ["plugin" | "plugins", "marketplace", "remove" | "rm", name, ..] => is_ours(name),
        ["plugin" | "plugins", "disable"] => options.has("-a --all"),
        ["features", "disable", "hooks" | "codex_hooks" | "plugins"] => true,
        _ => false,
    };
    let problem = "this turns off Syntaur's hooks, so it is the user's to decide.";
    ends_hooks.then(|| Finding::new("uninstall", Verdict::Ask, problem, ""))
}

pub fn check(context: &CallContext, runs: &[Run]) -> Vec<Finding> {
    let mut has_handed_in = false;
    let mut question = |verb: &str, options: &Options| {
        has_handed_in |= verb == "review";
        match verb {
            _ if context.bindings().is_empty() => None,
            "allow" if !options.has("--list --remove") && options.operands.len() > 1 => Some((
                "allow",
                format!("this lets the agent write in {}", options.after(1).join(", ")),
            )),
            "release" => Some(("release", "this drops a claim, and its boundary with it".into())),
            _ if options.has("--force --discard") => {
                Some(("force", "`--force` overrides a rule of the protocol".into()))
            }
            "grab" => on_move(context, options),
            _ if LIFECYCLE.contains(&verb) => on_lifecycle(context, verb, options, has_handed_in),
            _ => None,
        }
    };
    runs.iter().filter_map(|run| ask(context, run, &mut question)).take(MAX_FINDINGS).collect()
}

type Question = Option<(&'static str, String)>;

fn ask(
    context: &CallContext,
    run: &Run,
    question: impl FnOnce(&str, &Options) -> Question,
) -> Option<Finding> {
    let options = (run.program == "syntaur").then(|| Options::parse(&run.args, VALUED))?;
    let verb = *options.operands.first().filter(|_| !options.has("-h --help --dry-run"))?;
    let (rule, problem) = question(verb, &options)?;
    let problem = holes::shown(&format!("{problem}, so it is the user's to decide."));
    // Then only the agent's own line, which the reply repeats, gives what is missing.
    let is_partial = run.args.iter().any(|arg| !holes::is_known(arg) || arg == "-");
    let advice = if hosts::can_ask(context.origin.host) || is_partial {
        String::new()
    } else {
        format!("{TERMINAL}: {}", for_terminal(context, run, verb, &options))
    };
    Some(Finding::new(rule, Verdict::Ask, problem, advice))
}

/// Grabbing the same work again in another folder is `allow` by another name.
fn on_move(context: &CallContext, options: &Options) -> Question {
    let (folder, dir) = (
        options.value("--workspace")?,
        subject(context, options).filter(|_| !options.has("--next"))?,
    );
    let own = context
        .bindings()
        .iter()
        .find(|own| own.is_held && own.assignment.as_ref() == Ok(&dir) && own.workspace.exists())?;
    let is_elsewhere =
        !context.resolve(&context.origin.cwd.join(folder)).starts_with(&own.workspace);
    is_elsewhere.then(|| ("move", format!("this moves the boundary of {dir} to {folder}")))
}

fn on_lifecycle(
    context: &CallContext,
    verb: &str,
    options: &Options,
    has_handed_in: bool,
) -> Question {
    let dir = subject(context, options)?;
    let claim = context.state.claim(&dir).ok()??;
    // A grab in Cursor carries no session id, and so leaves a reservation.
    let is_own = claim.is_held_by(context.origin.session_id.as_deref())
        || claim.session_id.is_none() && context.assignments().any(|own| *own == dir);
    if is_own {
        let approves =
            verb == "complete" && (has_handed_in || claim.standing() == Standing::InReview);
        return approves.then(|| {
            ("own-review", format!("{dir} is in review, and this is its own agent approving it"))
        });
    }
    let is_held =
        claim.liveness(context.state) != Liveness::Ended && claim.standing() != Standing::Lapsed;
    is_held.then(|| ("anothers-work", format!("{dir} is held by {}", claim.holder())))
}

fn named<'o>(options: &Options<'o>) -> Option<&'o str> {
    options.value("--assignment").or(options.operands.get(1).copied())
}

fn subject(context: &CallContext, options: &Options) -> Option<AssignmentDir> {
    let mission = options.value("--mission");
    let mut own =
        context.assignments().filter(|own| mission.is_none_or(|slug| own.mission.slug == slug));
    let Some(slug) = named(options) else { return own.next().cloned() };
    let store = Store::open(context.env, options.value("--dir").map(AsRef::as_ref)).ok()?;
    let beside_own = || own.map(|own| own.mission.assignment(slug)).find(AssignmentDir::exists);
    store.assignment(slug, mission).ok().or_else(beside_own)
}

/// The user's terminal has neither the session's directory nor its claim.
fn for_terminal(context: &CallContext, run: &Run, verb: &str, options: &Options) -> String {
    let mut words = [&["syntaur".to_owned()], &run.args[..]].concat();
    let is_unnamed = match verb {
        "allow" => !options.has("--assignment"),
        _ => named(options).is_none() && (verb == "release" || LIFECYCLE.contains(&verb)),
    };
    if let [own] = context.assignments().collect::<Vec<_>>()[..]
        && is_unnamed
        && !options.has("--mission")
    {
        let at = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(
            at..at,
            ["--assignment", &own.slug, "--mission", &own.mission.slug].map(str::to_owned),
        );
    }
    let words: Vec<_> = words.iter().map(|word| shell_word(word).to_string()).collect();
    let dir = run.dir.as_ref().unwrap_or(&context.origin.cwd).to_string_lossy();
    format!("cd {} && {}", shell_word(&dir), words.join(" "))
}
