//! Guard `rules`: the rules that the user has written.

use syntaur_core::policy::rules::{Rule, Target};
use syntaur_core::policy::{Guard, Level, Policy, Searched};

use super::written::{Hit, Written, is_allowed, line_around};
use crate::effects::{Message, Run, holes};
use crate::guards::Finding;

fn rules_for(policy: &Policy, target: Target) -> impl Iterator<Item = &Rule> {
    policy.rules().filter(move |rule| rule.level != Level::Off && rule.targets.contains(&target))
}

fn matches(rule: &Rule, line: &str) -> bool {
    rule.pattern.is_match(line) && !is_excused(rule, line)
}

fn is_excused(rule: &Rule, line: &str) -> bool {
    rule.unless.as_ref().is_some_and(|unless| unless.is_match(line))
}

fn finding(rule: &Rule, what: &str) -> Finding {
    Finding::new(
        &rule.id,
        rule.level.verdict(),
        format!("{what} breaks the rule `{}`.", rule.id),
        &rule.message,
    )
}

pub fn check(file: &Written) -> Vec<Finding> {
    let path = file.policy.relative(file.path);
    let searched = Searched::new(file.changed_text());
    let applies = |rule: &&Rule| rule.paths.admits(path) && !rule.exclude.matches(path);
    let hit = |rule: &Rule, what, at| {
        let Finding { problem, advice, verdict, .. } = finding(rule, what);
        Hit { at_most: verdict, ..Hit::new(at, &rule.id, problem, advice) }
    };
    let mut findings = Vec::new();
    for rule in rules_for(file.policy, Target::Added).filter(applies) {
        let starts =
            rule.pattern.line_starts(&searched).into_iter().map(|start| file.changed.start + start);
        let starts = starts.filter(|start| !is_excused(rule, file.line_around(*start)));
        findings
            .extend(file.report(Guard::Rules, starts.map(|start| hit(rule, "this line", start))));
    }
    let is_misnamed = |rule: &&Rule| {
        file.draft.is_new && path.is_relative() && matches(rule, &path.to_string_lossy())
    };
    let misnamed = rules_for(file.policy, Target::Path).filter(is_misnamed).filter(applies);
    findings.extend(
        misnamed.filter_map(|rule| file.finding(Guard::Rules, hit(rule, "this file's name", 0))),
    );
    findings
}

pub fn check_message(policy: &Policy, message: &Message) -> Vec<Finding> {
    let searched = Searched::new(&message.text);
    let broken = |rule: &Rule| {
        let counts =
            |line: &str| !is_excused(rule, line) && !is_allowed(line, Guard::Rules, &rule.id);
        let at = rule
            .pattern
            .line_starts(&searched)
            .into_iter()
            .find(|start| counts(line_around(&message.text, *start)))?;
        Some(finding(rule, &format!("the {}", message.kind)).in_message(message, at))
    };
    rules_for(policy, Target::Git).filter(|_| message.is_for_git()).filter_map(broken).collect()
}

pub fn check_commands(policy: &Policy, runs: &[Run]) -> Vec<Finding> {
    if rules_for(policy, Target::Command).next().is_none() {
        return Vec::new();
    }
    let line = |run: &Run| {
        holes::shown(&[std::slice::from_ref(&run.program), &run.args].concat().join(" "))
            .replace('\n', " ")
            + "\n"
    };
    let lines: String = runs.iter().map(line).collect();
    let searched = Searched::new(&lines);
    let broken = |rule: &Rule| {
        let mut matching =
            rule.pattern.line_starts(&searched).into_iter().map(|start| line_around(&lines, start));
        let line = matching.find(|line| !is_excused(rule, line))?;
        Some(Finding { identity: line.to_owned(), ..finding(rule, "this command") })
    };
    rules_for(policy, Target::Command).filter_map(broken).collect()
}
