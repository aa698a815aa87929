//! Guard `question-options`: the "(Recommended)" mark in a question to the user.

use syntaur_core::format::names::clip;
use syntaur_core::model::verdict::Verdict;

use super::Finding;
use crate::context::CallContext;
use crate::effects::{Effects, Question};

const MARK: &str = " (Recommended)";
const DESTRUCTIVE: [&str; 14] = [
    "delete",
    "remove",
    "discard",
    "overwrite",
    "revert",
    "drop",
    "wipe",
    "erase",
    "destroy",
    "purge",
    "reset",
    "force",
    "truncate",
    "rm",
];

pub fn check(_: &CallContext, effects: &Effects) -> Vec<Finding> {
    effects.questions.iter().take(16).flat_map(check_question).collect()
}

/// Whether the label has the mark in any form.
fn is_marked(label: &str) -> bool {
    let lower = label.to_lowercase();
    let mut bracketed =
        lower.split(['(', '[', '{']).skip(1).filter_map(|rest| rest.split([')', ']', '}']).next());
    bracketed.any(|inside| {
        ["recommended", "recommend", "rec"].contains(&inside.trim().trim_end_matches('.'))
    })
}

fn is_destructive(label: &str) -> bool {
    let lower = clip(label).to_lowercase();
    let words: Vec<_> =
        lower.split(|letter: char| !letter.is_alphanumeric() && !"'-".contains(letter)).collect();
    let is_verb = |word: &&str| {
        let stem = word.trim_start_matches("force-").strip_suffix("ing").unwrap_or(word);
        word.starts_with("force-")
            || DESTRUCTIVE.iter().any(|verb| {
                verb == word || stem != *word && stem.starts_with(verb.trim_end_matches('e'))
            })
    };
    let is_negation =
        |word: &&str| ["not", "don't", "never", "without", "no", "keep"].contains(word);
    // After any other word the verb is part of a name, as in "a delete button" or "drag and drop".
    let is_action = |before: &[&str]| match before {
        [.., "drag", "and"] => false,
        [] | [.., "" | "and" | "then" | "or" | "just" | "yes" | "hard" | "git" | "run" | "to"] => {
            true
        }
        [.., word] => word.ends_with("ly"),
    };
    (0..words.len()).any(|at| {
        is_verb(&words[at]) && is_action(&words[..at]) && !words[..at].iter().any(is_negation)
    })
}

fn check_question(question: &Question) -> Vec<Finding> {
    let marked: Vec<&str> = question
        .options
        .iter()
        .map(|option| option.label.as_str())
        .filter(|label| is_marked(label))
        .collect();
    let about = |rule, subject: &str, problem: &str, advice: &str| {
        Finding::new(rule, Verdict::Deny, format!("\"{}\" {problem}.", clip(subject)), advice)
    };
    let respell = format!("End the label with exactly \"{MARK}\".");
    let mut findings = Vec::new();
    for label in &marked {
        if label.ends_with("(recommended)") {
            findings.push(about(
                "non-canonical-postfix-case",
                label,
                "has the mark in lower case",
                &respell,
            ));
        } else if label.strip_suffix(MARK).is_none_or(|start| start.ends_with(' ')) {
            findings.push(about(
                "non-canonical-postfix-form",
                label,
                "has the mark in another form or place",
                &respell,
            ));
        }
        if is_destructive(label) {
            findings.push(about(
                "recommended-on-destructive",
                label,
                "recommends something that cannot be undone",
                "Leave that option unmarked.",
            ));
        }
    }
    match marked.len() {
        _ if question.multi_select => {}
        0 if question.options.len() > 1 => {
            findings.push(
                about(
                    "unmarked",
                    &question.question,
                    "recommends no option",
                    &format!("If you favour one, end its label with \"{MARK}\"."),
                )
                .advisory(),
            );
        }
        2.. => findings.push(about(
            "single-select-multi-recommended",
            &question.question,
            "takes one answer, but recommends several",
            "Mark one only, or set multiSelect.",
        )),
        _ => {}
    }
    findings
}

/// Labels, whether several may be chosen, and the rule that they meet.
#[cfg(test)]
pub const EXAMPLES: &[(&[&str], bool, &str)] = &[
    (&["Keep it (Recommended)", "Delete it"], false, ""),
    (&["Do not delete it (Recommended)", "Use the recommended preset"], false, ""),
    (&["A (Recommended)", "B (Recommended)"], true, ""),
    (&["Drop-down menu (Recommended)", "B"], false, ""),
    (&["Deleting the files (Recommended)", "B"], false, "recommended-on-destructive"),
    (&["A", "B"], true, ""),
    (&["A (recommended)", "B"], false, "non-canonical-postfix-case"),
    (&["A [Recommended]", "B"], false, "non-canonical-postfix-form"),
    (&["( Rec ) A", "B"], false, "non-canonical-postfix-form"),
    (&["Overwrite the file (Recommended)", "B"], false, "recommended-on-destructive"),
    (&["A (Recommended)", "B (Recommended)"], false, "single-select-multi-recommended"),
    (&["A", "B"], false, "unmarked"),
    (&["Use drag and drop (Recommended)", "Add a delete button (Recommended)"], true, ""),
    (&["Yes, permanently delete it (Recommended)", "B"], false, "recommended-on-destructive"),
];
