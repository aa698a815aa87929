//! The commands that are the user's to decide.

use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops::authority::inquiry::{Inquiry, Invocation, Ruling};
use syntaur_core::policy::Guard;

use crate::effects::{Run, holes};
use crate::guards::{Approval, CallContext, Finding, MAX_FINDINGS, graded};
use crate::isolate;
use crate::shell::options::Options;

pub fn check(context: &CallContext, runs: &[Run]) -> Vec<Finding> {
    let (ours, others): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.program == "syntaur");
    let mut findings: Vec<_> = others.into_iter().filter_map(on_host_command).collect();
    for ruling in rulings(context, &ours) {
        let is_fixed = ruling.objection.is_fixed;
        let question = ours.get(ruling.command).map(|run| question_about(run, ruling));
        if is_fixed {
            findings.extend(question);
        } else {
            let check = || question.into_iter().collect();
            findings.extend(graded(context.state, context.policy(), Guard::Boundaries, check));
        }
    }
    findings.truncate(MAX_FINDINGS);
    findings.into_iter().map(|found| Finding { guard: Guard::Boundaries.id(), ..found }).collect()
}

/// If the CLI cannot be asked, nothing is lost: the command itself refuses when it runs.
fn rulings(context: &CallContext, runs: &[&Run]) -> Vec<Ruling> {
    if runs.is_empty() {
        return Vec::new();
    }
    let origin = context.origin;
    let invocation = |run: &&Run| Invocation {
        args: run.args.iter().map(|arg| holes::shown(arg)).collect(),
        dir: context.resolve(run.dir.as_ref().unwrap_or(&origin.cwd)).into(),
    };
    let inquiry = Inquiry {
        host: origin.host,
        session_id: origin.session_id.clone(),
        start_dir: context.start_dir().to_owned(),
        commands: runs.iter().map(invocation).collect(),
    };
    isolate::attempt(context.state, "approvals", || inquiry.put(context.env)).unwrap_or_default()
}

fn question_about(run: &Run, Ruling { objection, for_terminal, .. }: Ruling) -> Finding {
    let is_known = run.args.iter().all(|arg| holes::is_known(arg));
    let reads_input = run.args.iter().any(|arg| arg == "-");
    let approval = Approval {
        key: if is_known { objection.key() } else { objection.rule.clone() },
        for_terminal: Some(for_terminal).filter(|_| is_known && !reads_input),
    };
    let problem = format!("{}, so it is the user's to decide.", objection.reason);
    Finding { approval: Some(approval), ..Finding::new(&objection.rule, Verdict::Ask, problem, "") }
}

/// Finds the hosts' own ways of uninstalling our plugin.
fn on_host_command(run: &Run) -> Option<Finding> {
    if !["claude", "codex"].contains(&&*run.program) {
        return None;
    }
    let options = Options::parse(&run.args, "-s -c --scope --config");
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
