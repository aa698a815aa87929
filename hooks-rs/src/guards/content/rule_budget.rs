//! Guard `rule-budget`: a rule that is always loaded is paid for in every session.

use syntaur_core::format::token_estimate;
use syntaur_core::hosts::instructions::Instructions;
use syntaur_core::policy::Guard;

use super::written::{Hit, Written};
use crate::guards::Finding;

const DEFAULT_TOKENS: u64 = 500;

pub fn check(file: &Written) -> Vec<Finding> {
    let is_markdown = file
        .path
        .extension()
        .is_some_and(|kind| kind.eq_ignore_ascii_case("md") || kind.eq_ignore_ascii_case("mdc"));
    if !is_markdown || file.draft.is_fragment {
        return Vec::new();
    }
    let folder = file.path.ancestors().find(|dir| dir.ends_with("rules"));
    let Some(folder) = folder else { return Vec::new() };
    let cost_of = |text: &str| {
        let rule = Instructions::parse(file.path, text);
        rule.is_always_loaded_from(folder).then(|| token_estimate::estimate(rule.body()) as u64)
    };
    let limit = file.policy.limit(Guard::RuleBudget, DEFAULT_TOKENS, |setting| setting.tokens);
    let Some(cost) = cost_of(file.text()) else { return Vec::new() };
    // A rule that is over its budget already may be changed, as long as it does not grow.
    if cost <= limit || cost_of(&file.draft.before).is_some_and(|before| before >= cost) {
        return Vec::new();
    }
    let problem = format!(
        "this rule is always loaded, and takes an estimated {cost} tokens; its budget is {limit}."
    );
    let advice =
        "Trim it, or move the parts that concern some files only to a rule that names their paths.";
    let hit = Hit::new(0, "over-budget", problem, advice);
    file.finding(Guard::RuleBudget, hit).into_iter().collect()
}

/// `<long>` stands for a thousand words.
#[cfg(test)]
pub const EXAMPLES: &[super::Example] = &[
    (".claude/rules/style/a.md", "<long>\n", "over-budget"),
    (".cursor/rules/a.mdc", "---\nglobs: \nalwaysApply: true\n---\n<long>\n", "over-budget"),
    ("rules/a.md", "---\nalwaysApply: true\npathFilter: \"\"\n---\n<long>\n", "over-budget"),
    (".claude/rules/a.md", "---\npaths:\n  - \"src/**\"\n---\n<long>\n", ""),
    (".cursor/rules/a.mdc", "---\nalwaysApply: false\n---\n<long>\n", ""),
    (".claude/rules/a.md", "---\npaths: \"**\"\n---\n<long>\n", "over-budget"),
    (".claude/rules/a.md", "---\npaths: *.ts\n---\n<long>\n", ""),
    (".cursor/rules/a.mdc", "---\nalwaysApply: True\n---\n<long>\n", "over-budget"),
    (".claude/rules/a.md", "Be brief.\n", ""),
    ("docs/rules/a.md", "<long>\n", ""),
];
