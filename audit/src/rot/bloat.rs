//! Text that costs every session more than it gives.

use syntaur_core::format::names::short;
use syntaur_core::format::token_estimate;

use super::{Finding, Kind, Subject};
use crate::context::Context;
use crate::outline::{is_among, words};
use crate::{TARGET_PERCENT, grouped};

const MAX_FILE_TOKENS: usize = 5000;
const MAX_EXAMPLE_LINES: usize = 25;
/// Advice is generic if it has one of these, and only [`PLAIN_WORDS`] besides.
const VIRTUES: &str = "clean readable maintainable meaningful descriptive best high-quality good \
    dry solid self-documenting well-documented well-structured efficient gracefully properly";
const PLAIN_WORDS: &str = "always please you should must be is are a an the and for of with all \
    write use follow keep make sure ensure apply prefer give handle your code coding software \
    programming industry variable variables function functions class classes name names naming \
    practice practices principle principles error errors simple clear concise modular quality";

pub(super) fn find(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut note = |line, message: String, fix: &str| {
        findings.push(Finding::new(Kind::Bloat, subject.source, line, message, fix));
    };
    for sentence in subject.sentences().filter(|it| it.is_prose && is_generic(&it.text)) {
        let message =
            format!("\"{}\" is advice that the model has already", short(sentence.text.trim()));
        note(sentence.line, message, "delete it, or say what is particular to this project");
    }
    if !subject.entry.is_always() {
        return findings;
    }
    for block in subject.blocks().filter(|block| !block.is_shell()) {
        let lines = block.text.lines().count();
        if lines > MAX_EXAMPLE_LINES && !block.is_plain() {
            let cost = grouped(token_estimate::estimate(&block.text));
            let message =
                format!("an example of {lines} lines costs about {cost} tokens in every session");
            note(block.line - 1, message, "point to a file in the project that shows the pattern");
        }
    }
    if subject.entry.tokens > MAX_FILE_TOKENS {
        let message =
            format!("over {} tokens of this file load in every session", grouped(MAX_FILE_TOKENS));
        let start = largest_section(subject).map_or_else(String::new, |(title, line, cost)| {
            format!(
                ", starting with \"{}\" at line {line} (about {} tokens)",
                short(title),
                grouped(cost)
            )
        });
        note(
            1,
            message,
            &format!("move what only some tasks need to a skill or a scoped rule{start}"),
        );
    }
    findings
}

fn is_generic(sentence: &str) -> bool {
    let words = words(sentence);
    words.len() >= 3
        && !sentence.contains(['`', ':', '?'])
        && words.iter().any(|word| is_among(word, VIRTUES))
        && words.iter().all(|word| is_among(word, VIRTUES) || is_among(word, PLAIN_WORDS))
}

/// Finds the title, line and tokens of the largest section of the first two levels.
fn largest_section<'a>(subject: &Subject<'a>) -> Option<(&'a str, usize, usize)> {
    let body = subject.source.body();
    let headings: Vec<_> =
        subject.source.outline().headings.iter().filter(|it| it.level <= 2).collect();
    if headings.len() < 2 {
        return None;
    }
    let ends = headings.iter().skip(1).map(|next| next.at).chain([body.len()]);
    let sections = headings.iter().zip(ends);
    let sized = sections
        .map(|(it, end)| (&*it.title, it.line, token_estimate::estimate(&body[it.at..end])));
    sized.max_by_key(|(_, _, cost)| *cost)
}

/// Reports a base load that is over the target. The finding names the largest file, which is where
/// to start.
pub fn over_target(context: &Context, window: usize) -> Option<Finding> {
    let base = context.base_tokens();
    let always = context.entries.iter().filter(|entry| entry.is_always() && entry.source.is_some());
    let largest = always.max_by_key(|entry| entry.tokens)?.source.as_ref()?;
    (base * 100 > window.saturating_mul(TARGET_PERCENT)).then(|| {
        let message = format!(
            "{} starts with about {} tokens, over {TARGET_PERCENT}% of the window",
            context.host.title(),
            grouped(base)
        );
        Finding::new(Kind::Bloat, largest, 1, message, "start with this file, the largest")
    })
}
