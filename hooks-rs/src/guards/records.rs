//! Guard `records`: an agent may edit its own assignment's files, but not rewrite their history.

use std::path::Path;

use syntaur_core::format::document::{Document, Frontmatter, markdown};
use syntaur_core::format::names::{clip, same_word};
use syntaur_core::model::layout::{
    ASSIGNMENT, AssignmentDir, DECISIONS, HANDOFF, MEMORIES, RESOURCES,
};
use syntaur_core::model::records::signatures;
use syntaur_core::model::verdict::Verdict;

use super::{Finding, MAX_FINDINGS, shown};
use crate::context::CallContext;
use crate::effects::{Effect, Effects, Extent, Texts};

const LOGS: [(&str, &str); 2] = [
    (HANDOFF, "syntaur handoff --summary TEXT"),
    (DECISIONS, "syntaur decision --title TEXT --decision TEXT"),
];
const KEPT_BY_THE_CLI: [(&str, &str); 2] = [
    (
        "status",
        "`syntaur start`, `syntaur review`, `syntaur complete`, `syntaur block --reason TEXT` or \
         `syntaur fail`",
    ),
    ("assignee", "`syntaur assign --agent NAME` or `syntaur release`"),
];

pub fn check(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let is_markdown = |effect: &Effect| {
        effect.path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("md"))
    };
    let candidates =
        effects.files.iter().filter(|effect| effect.extent == Extent::Tree || is_markdown(effect));
    let in_claims =
        |effect| context.assignments().flat_map(move |dir| check_effect(context, dir, effect));
    candidates.flat_map(in_claims).take(MAX_FINDINGS).collect()
}

fn check_effect(context: &CallContext, dir: &AssignmentDir, effect: &Effect) -> Vec<Finding> {
    let own = context.resolve(&dir.path());
    let is_in = |folder: &Path| effect.path.parent() == Some(folder);
    let is_note = || {
        [RESOURCES, MEMORIES].iter().any(|name| is_in(&context.resolve(&dir.mission.file(name))))
    };
    let reached = match effect.extent {
        Extent::Tree => [ASSIGNMENT, HANDOFF, DECISIONS]
            .iter()
            .filter_map(|name| effect.narrowed_to(&own.below(name)))
            .collect(),
        _ if is_in(&own) || is_note() => vec![effect.clone()],
        _ => Vec::new(),
    };
    let finding = |effect: &Effect| {
        let is = |name: &str| {
            effect
                .path
                .strip_prefix(&own)
                .is_ok_and(|file| file.as_os_str().eq_ignore_ascii_case(name))
        };
        let Texts { before, after } = effect.texts()?;
        let before = Document::parse(&effect.path, before).ok()?;
        let after = Document::parse(&effect.path, after.into_owned());
        let command = LOGS.iter().find(|(name, _)| is(name)).map(|(_, command)| *command);
        let (rule, problem, advice) =
            first_fault(context, &before, after.as_ref(), is(ASSIGNMENT), command)?;
        let problem = format!("in {}, {problem}.", shown(&effect.path));
        Some(Finding::new(rule, Verdict::Deny, problem, advice).at(&effect.path))
    };
    reached.iter().filter_map(finding).collect()
}

/// A rule, a problem and the advice, if anything is wrong.
type Fault = Option<(&'static str, String, String)>;

/// `log_command` is the command that adds an entry, if the file is a log.
fn first_fault(
    context: &CallContext,
    before: &Document,
    after: Result<&Document, &syntaur_core::Error>,
    is_assignment: bool,
    log_command: Option<&str>,
) -> Fault {
    if let Some(fault) = broken(before, after, is_assignment) {
        return Some(fault);
    }
    let after = after.ok()?;
    let fault = match log_command {
        Some(command) => lost_entry(before, after, command),
        None if is_assignment => changed_field(before, after),
        None => return None,
    };
    fault.or_else(|| forged(context, before, after))
}

/// Objects to an edit that breaks frontmatter that was sound. Only in assignment.md is it required,
/// so the other files may lose theirs.
fn broken(
    before: &Document,
    after: Result<&Document, &syntaur_core::Error>,
    is_required: bool,
) -> Fault {
    before.frontmatter().ok().filter(|fields| !fields.is_empty())?.validate().ok()?;
    let error = match after {
        Ok(after) if is_required => {
            after.required_frontmatter().and_then(|fields| fields.validate()).err()?.to_string()
        }
        Ok(after) => after.frontmatter().and_then(|fields| fields.validate()).err()?.to_string(),
        Err(error) => error.to_string(),
    };
    let cause = error.strip_prefix(&format!("{}:", before.path().display())).unwrap_or(&error);
    let advice = "Keep the frontmatter valid, or leave it to `syntaur edit`, `syntaur plan -`, \
        `syntaur progress TEXT` and `syntaur memory NAME TEXT`.";
    Some((
        "frontmatter",
        format!("the frontmatter would no longer parse (line {})", clip(cause)),
        advice.into(),
    ))
}

fn entries(document: &Document) -> Vec<(&str, &str)> {
    let body = document.body();
    let entry =
        |section: markdown::Section<'_>| body[section.start..section.content.end].trim_end();
    markdown::sections(body, 2)
        .into_iter()
        .map(entry)
        .map(|text| (text.lines().next().unwrap_or_default(), text))
        .collect()
}

/// Objects to a log in which an old entry is changed, moved or gone. The last may grow, since text
/// that is appended with no heading of its own runs on from it.
fn lost_entry(before: &Document, after: &Document, command: &str) -> Fault {
    let before = entries(before);
    // Each search goes on from where the last one ended, so the order has to stay too.
    let mut remaining = entries(after).into_iter();
    for (index, (title, old)) in before.iter().enumerate() {
        let is_last = index + 1 == before.len();
        let runs_on = |new: &str| new.strip_prefix(old).is_some_and(|more| more.starts_with('\n'));
        if !remaining.any(|(_, new)| new == *old || is_last && runs_on(new)) {
            let problem = format!("the entry \"{}\" would be changed or removed", clip(title));
            let advice =
                format!("The log only grows. Add an entry, or a correction, with `{command}`.");
            return Some(("append-only", problem, advice));
        }
    }
    None
}

fn changed_field(before: &Document, after: &Document) -> Fault {
    let before = before.frontmatter().ok().filter(|fields| !fields.is_empty())?;
    let after = after.frontmatter().ok()?;
    let place = |fields: &Frontmatter| {
        let workspace = fields.value("workspace").ok()?;
        Some(
            ["repository", "worktreePath"]
                .map(|key| workspace.get(key).as_text().map(str::to_owned)),
        )
    };
    let (old, new) = (place(&before).unwrap_or_default(), place(&after).unwrap_or_default());
    if old.iter().zip(&new).any(|(old, new)| new.is_some() && new != old) {
        let advice = "Use `syntaur edit --workspace DIR`.".to_owned();
        return Some(("workspace", "`workspace` changes only through the CLI".into(), advice));
    }
    KEPT_BY_THE_CLI.into_iter().find_map(|(key, commands)| {
        let old = before.text(key).ok()?.unwrap_or_default();
        let new = after.text(key).ok().flatten().unwrap_or_default();
        let is_same = old == new || key == "status" && same_word(&old, &new);
        (!is_same).then(|| {
            (key, format!("`{key}` changes only through the CLI"), format!("Use {commands}."))
        })
    })
}

fn forged(context: &CallContext, before: &Document, after: &Document) -> Fault {
    let entry = signatures::forged_entry(before, after, context.env.user())?;
    let problem = format!("\"{}\" would read as the user's word, or as Syntaur's", clip(&entry));
    let advice =
        "Sign with your own name. `syntaur answer TEXT` records an answer that the user gave you.";
    Some(("signature", problem, advice.into()))
}
