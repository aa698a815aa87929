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
        "`syntaur start`, `syntaur review`, `syntaur complete`, `syntaur block --reason TEXT` or `syntaur fail`",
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
            .filter_map(|name| effect.on(&own.below(name)))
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
        let [before, after] =
            [before, after.into_owned()].map(|text| Document::parse(&effect.path, text));
        let before = before.ok()?;
        let log = LOGS.iter().find(|(name, _)| is(name));
        let (rule, problem, advice) = broken(&before, after.as_ref(), is(ASSIGNMENT))
            .or_else(|| lost_entry(&before, after.as_ref().ok()?, log?.1))
            .or_else(|| changed_field(&before, after.as_ref().ok().filter(|_| is(ASSIGNMENT))?))
            .or_else(|| {
                forged(
                    context,
                    &before,
                    after.as_ref().ok().filter(|_| is(ASSIGNMENT) || log.is_some())?,
                )
            })?;
        let problem = format!("in {}, {problem}.", shown(&effect.path));
        Some(Finding::new(rule, Verdict::Deny, problem, advice).at(&effect.path))
    };
    reached.iter().filter_map(finding).collect()
}

type Fault = Option<(&'static str, String, String)>;

/// Only assignment.md means nothing without its frontmatter.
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
    let advice = "Keep the frontmatter valid, or leave it to `syntaur edit`, `syntaur plan -`, `syntaur progress TEXT` and `syntaur memory NAME TEXT`.";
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

/// Text that is appended with no heading of its own runs on from the last entry.
fn lost_entry(before: &Document, after: &Document, command: &str) -> Fault {
    let (before, mut after) = (entries(before), entries(after).into_iter());
    let (_, (title, _)) = before.iter().enumerate().find(|(index, (_, old))| {
        let runs_on = |new: &str| {
            index + 1 == before.len()
                && new.strip_prefix(old).is_some_and(|more| more.starts_with('\n'))
        };
        !after.any(|(_, new)| new == *old || runs_on(new))
    })?;
    let advice = format!("The log only grows. Add an entry, or a correction, with `{command}`.");
    Some((
        "append-only",
        format!("the entry \"{}\" would be changed or removed", clip(title)),
        advice,
    ))
}

fn changed_field(before: &Document, after: &Document) -> Fault {
    let (before, after) =
        (before.frontmatter().ok().filter(|fields| !fields.is_empty())?, after.frontmatter().ok()?);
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
        let (old, new) = (
            before.text(key).ok()?.unwrap_or_default(),
            after.text(key).ok().flatten().unwrap_or_default(),
        );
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
