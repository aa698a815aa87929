//! Before and after a tool call.

use std::time::Duration;

use syntaur_core::format::names;
use syntaur_core::format::names::shell_path;
use syntaur_core::format::secrets::redacted;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops;
use syntaur_core::policy::Guard;
use syntaur_core::store::Store;
use syntaur_core::store::claims::Standing;
use syntaur_core::store::sessions::journal::{self, Entry};
use syntaur_core::sys::files::LockWait;
use syntaur_core::sys::paths::ResolvedPath;
use syntaur_core::sys::time::Timestamp;

use super::{checkpoint, continuity};
use crate::context::CallContext;
use crate::effects::{Action, Effects};
use crate::guards::Judgement;
use crate::hosts::{Reply, Tool};
use crate::{automation, fence, isolate};

const TERMINAL: &str = "Ask the user to run this in their own terminal";
/// Any other tool that the hook does not know, such as an MCP server's, may change files.
const READING_TOOLS: &str = "Read Grep Glob LS List LSP WebFetch WebSearch TodoRead TodoWrite TaskCreate TaskGet \
    TaskList TaskUpdate Skill ToolSearch NotebookRead update_plan view_image web_search read_file list_dir";
const MAX_REPEATED_BYTES: usize = 4000;
const REBUILD_LOCK_WAIT: LockWait = LockWait::UpTo(Duration::from_secs(2));

pub fn before(context: &CallContext, tool: &Tool, entry: &mut Entry) -> Reply {
    let effects = effects_of(context, tool);
    describe(context, tool, &paths_of(&effects), entry);
    entry.call = tool.id.as_deref().filter(|_| is_command(tool)).map(names::clip);
    entry.programs = journal::bounded(effects.runs.iter().map(|run| redacted(&run.program)));
    entry.unchecked = effects.unchecked;
    let mut judgement = Judgement::of(context, &effects);
    if judgement.verdict() != Verdict::Deny && !effects.commits.is_empty() {
        let checked = isolate::survive(context.state, "before-commit", || {
            automation::commits::check(context, &effects)
        });
        judgement.findings.extend(checked.flatten());
    }
    // Each warning is given once. One beside a denial is not shown, so it does not count as given.
    if judgement.verdict() == Verdict::Warn {
        judgement
            .findings
            .retain(|found| context.mark_once(&[found.guard, &found.rule, &found.identity]));
    }
    let cannot_ask = judgement.verdict() == Verdict::Ask && !context.origin.host.profile().can_ask;
    entry.verdict = Some(if cannot_ask { Verdict::Deny } else { judgement.verdict() });
    entry.rules = journal::bounded(
        judgement.findings.iter().map(|found| format!("{}/{}", found.guard, found.rule)),
    );
    if entry.verdict == Some(Verdict::Deny) {
        let decisive = judgement.findings.iter().filter(|it| it.verdict == judgement.verdict());
        let paths = decisive.filter_map(|found| found.path.as_deref());
        entry.refused = journal::bounded(paths.map(|path| redacted(&path.to_string_lossy())));
    }
    let mut reply =
        Reply { verdict: judgement.verdict(), text: judgement.message(), ..Reply::default() };
    if cannot_ask {
        reply.tell_model(&in_place_of_asking(context, tool, &judgement));
    } else if reply.verdict == Verdict::Ask {
        let approvals = judgement.findings.iter().filter_map(|found| found.approval.as_ref());
        entry.asked = approvals.map(|approval| approval.key.clone()).collect();
    }
    if matches!(tool.action, Action::Shell(_)) {
        entry.unfenced = isolate::survive(context.state, "fence", || {
            fence::prepare(context, &effects, &judgement)
        })
        .flatten();
    }
    automation::snapshots::await_news(context);
    // The reason for a question goes to the user, and so cannot carry news for the model.
    if reply.verdict != Verdict::Ask {
        isolate::survive(context.state, "news", || continuity::pass_on_news(context, &mut reply));
    }
    reply
}

/// Says how the user can decide, on a host that cannot ask them.
fn in_place_of_asking(context: &CallContext, tool: &Tool, judgement: &Judgement) -> String {
    let questions = judgement.findings.iter().filter(|found| found.verdict == Verdict::Ask);
    let commands = questions.map(|found| found.approval.as_ref()?.for_terminal.as_deref());
    if let Some(mut commands) = commands.collect::<Option<Vec<_>>>() {
        commands.dedup();
        return redacted(&format!("{TERMINAL}: {}", commands.join(" && ")));
    }
    let lead = "This is the user's to decide, and this host cannot ask them.";
    let holds_secret = judgement.findings.iter().any(|found| found.guard == Guard::Secrets.id());
    match &tool.action {
        Action::Shell(command) if !holds_secret && command.len() <= MAX_REPEATED_BYTES => {
            format!("{lead} {TERMINAL}: cd {} && {command}", shell_path(&context.origin.cwd))
        }
        _ => format!("{lead} Tell them what you meant to do."),
    }
}

/// Gives the reply, and says whether the call may have changed a workspace.
pub fn after(context: &CallContext, tool: &Tool, entry: &mut Entry) -> (Reply, bool) {
    let Aftermath { edited, since, has_changed, was_for_the_fence } =
        Aftermath::of(context, tool, entry);
    if !has_changed {
        automation::snapshots::await_news(context);
    }
    let mut reply = Reply::default();
    let shows_refusal = !tool.refusals.is_empty() && (was_for_the_fence || !is_command(tool));
    if (was_for_the_fence || shows_refusal)
        && !context.bindings().is_empty()
        && context.policy().wants_fence()
    {
        isolate::survive(context.state, "fence", || {
            if was_for_the_fence {
                fence::report_absence(context, since, &mut reply);
            }
            if shows_refusal && fence::has_been_seen(context) {
                fence::refusals::report(context, &tool.refusals, entry, &mut reply);
            }
        });
    }
    let problems =
        isolate::attempt(context.state, "derived files", || follow_edits(context, &edited));
    reply.tell_model(&problems.unwrap_or_default().join("\n"));
    let mut step = |name, step: &dyn Fn(&mut Reply)| {
        isolate::survive(context.state, name, || step(&mut reply))
    };
    // A subagent has a plan and a context of its own, though it shares the session.
    let is_main_agent = context.origin.subagent.is_none();
    if let Action::Plan(plan) = &tool.action
        && is_main_agent
        && !tool.has_failed
    {
        step("plan", &|reply| continuity::save_plan(context, plan, reply));
    }
    step("on-edit", &|reply| automation::edits::run(context, &edited, since, reply));
    step("news", &|reply| continuity::pass_on_news(context, reply));
    if is_main_agent {
        step("checkpoint", &|reply| checkpoint::count(context, tool.output_bytes, reply));
    }
    step("budget", &|reply| automation::budget::check(context, false, reply));
    (reply, has_changed)
}

/// What a call that has run did.
struct Aftermath {
    edited: Vec<ResolvedPath>,
    /// When it started, if it is a command.
    since: Option<Timestamp>,
    /// Whether it may have changed a workspace's files or its branch.
    has_changed: bool,
    /// Whether it was a command under a claim whose writes only the fence could stop.
    was_for_the_fence: bool,
}

impl Aftermath {
    /// A command's paths come from the journal where they can, because it has since changed the disk
    /// and the directory that it was read against.
    fn of(context: &CallContext, tool: &Tool, entry: &mut Entry) -> Self {
        let call = tool.id.as_deref().filter(|_| is_command(tool)).zip(context.session.as_ref());
        let before = call.and_then(|(id, session)| session.recent_entry(id));
        let mut edited: Vec<ResolvedPath> =
            before.iter().flat_map(|before| &before.paths).map(ResolvedPath::vouched).collect();
        let mut is_unknown = before
            .as_ref()
            .is_some_and(|it| it.unchecked || it.programs.iter().any(|name| name == "syntaur"));
        let is_complete = before.is_some() && edited.len() < journal::MAX_NAMES;
        if !is_complete && (is_command(tool) || !tool.has_failed) {
            let effects = effects_of(context, tool);
            is_unknown |=
                effects.unchecked || effects.runs.iter().any(|run| run.program == "syntaur");
            edited.extend(paths_of(&effects));
        }
        describe(context, tool, &edited, entry);
        let is_other_tool = matches!(tool.action, Action::Nothing)
            && !READING_TOOLS.split(' ').any(|name| name.eq_ignore_ascii_case(&tool.name));
        let is_in_store = |path: &ResolvedPath| {
            context.assignments().any(|dir| path.starts_with(&dir.mission.parent))
        };
        let has_changed = is_unknown || is_other_tool || !edited.iter().all(is_in_store);
        let was_for_the_fence = before.as_ref().is_some_and(|it| {
            !it.claims.is_empty()
                && it.unfenced.is_none()
                && (it.unchecked || tool.has_failed && !tool.refusals.is_empty())
        });
        Self { edited, was_for_the_fence, since: before.map(|before| before.at), has_changed }
    }
}

fn is_command(tool: &Tool) -> bool {
    matches!(tool.action, Action::Shell(_) | Action::PowerShell(_))
}

fn effects_of(context: &CallContext, tool: &Tool) -> Effects {
    let effects = isolate::survive(context.state, "effects", || Effects::of(context, &tool.action));
    effects.unwrap_or_else(|| Effects { unchecked: true, ..Effects::default() })
}

fn paths_of(effects: &Effects) -> Vec<ResolvedPath> {
    effects.files.iter().map(|effect| effect.path.clone()).collect()
}

fn describe(context: &CallContext, tool: &Tool, paths: &[ResolvedPath], entry: &mut Entry) {
    entry.tool = Some(names::clip(&tool.name));
    entry.agent = context.origin.subagent.as_deref().map(names::clip);
    entry.paths = journal::bounded(paths.iter().map(|path| redacted(&path.to_string_lossy())));
    let open = context.bindings().iter().filter(|binding| binding.standing != Standing::Lapsed);
    entry.claims = journal::bounded(open.flat_map(|it| &it.assignment).map(ToString::to_string));
}

/// Keeps the derived files true after a direct edit. Returns what the edit left unreadable.
fn follow_edits(
    context: &CallContext,
    edited: &[ResolvedPath],
) -> syntaur_core::Result<Vec<String>> {
    // Only markdown and folders matter, which spares most calls the reading of config.md.
    let may_matter =
        |path: &ResolvedPath| path.extension().is_none_or(|kind| kind.eq_ignore_ascii_case("md"));
    if !edited.iter().any(may_matter) {
        return Ok(Vec::new());
    }
    let mut folders = context.assignments().map(|dir| dir.mission.parent.as_path());
    let folder = folders.find(|folder| edited.iter().any(|path| path.starts_with(folder)));
    let mut store = Store::open(context.env, folder)?;
    store.lock_wait = REBUILD_LOCK_WAIT;
    ops::hand_edits::follow(&store, edited)?;

    let mut problems = Vec::new();
    for warning in store.take_warnings() {
        match &warning {
            syntaur_core::Error::Malformed { path, .. } if edited.iter().any(|it| it == path) => {
                problems.push(format!(
                    "Syntaur cannot read what you wrote: {warning}. Correct it now."
                ));
            }
            syntaur_core::Error::Io { .. } => {
                context.state.record_failure("derived files", &warning.to_string());
            }
            _ => {}
        }
    }
    Ok(problems)
}
