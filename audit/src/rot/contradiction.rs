//! Orders that cannot both be followed: one thing demanded and forbidden, or two rivals chosen.
//!
//! Only what is always loaded is compared, since a rule for some files may overrule a general one.

use std::collections::HashMap;

use syntaur_core::format::names::short;

use super::{Finding, Kind, Subject, place};
use crate::outline::{Sentence, is_among, words};
use crate::project::Project;

/// A project takes one of each row.
const RIVALS: [&str; 6] = [
    "npm pnpm yarn bun",
    "tabs spaces",
    "jest vitest",
    "poetry pipenv uv",
    "single-quotes double-quotes",
    "2-spaces 4-spaces",
];
/// Words that may stand around a rival without narrowing the order.
const NEUTRAL: &str = "for as to indentation indent indenting package packages manager management \
    dependencies dependency install installing installs manage tests testing test runner strings \
    everywhere exclusively commands all in this project repo repository";
const FILLER: &str = "a an the any please you we should must important only ever";
/// A heading with one of these is about a part of the project.
const SCOPES: &str = "python rust go golang java kotlin swift ruby php c javascript typescript js \
    ts shell bash sql yaml json css html markdown makefile makefiles frontend backend client \
    server web mobile api cli docs documentation tests legacy ci production development when if \
    for in";
/// Under one of these, a list may mean the opposite of what it says.
const REVERSALS: &str =
    "don't don'ts not never avoid bad wrong anti-patterns antipatterns mistakes";

/// A question that an order settles, and its answer.
type Stance = (String, String);

pub(super) fn find(project: &Project, subjects: &[Subject]) -> Vec<Finding> {
    let mut settled = HashMap::<_, (String, &Subject, &Sentence)>::new();
    let mut findings = Vec::new();
    for subject in subjects.iter().filter(|subject| subject.entry.is_always()) {
        for sentence in subject.sentences().filter(|sentence| sentence.is_prose) {
            let stances = stances(sentence);
            let scope = if stances.is_empty() { String::new() } else { scope(project, sentence) };
            let mut conflict = None;
            for (question, answer) in stances {
                let (first_answer, other, original) = settled
                    .entry((scope.clone(), question))
                    .or_insert_with(|| (answer.clone(), subject, sentence));
                if *first_answer != answer && !std::ptr::eq(*original, sentence) {
                    conflict = Some((*other, *original));
                }
            }
            if let Some((other, original)) = conflict {
                let message = format!(
                    "\"{}\" goes against \"{}\" at {}",
                    short(sentence.text.trim()),
                    short(original.text.trim()),
                    place(project, subject.source, other.source, original.line)
                );
                let fix = "keep the one that holds, or say where each applies";
                findings.push(Finding::new(
                    Kind::Contradiction,
                    subject.source,
                    sentence.line,
                    message,
                    fix,
                ));
            }
        }
    }
    findings
}

/// Joins the headings and the lead-in that narrow an order. Orders are compared only within one
/// scope.
fn scope(project: &Project, sentence: &Sentence) -> String {
    let is_scope = |word: &String| is_among(word, SCOPES) || project.root.join(word).is_dir();
    let is_narrow =
        |heading: &&str| heading.contains(['`', '/']) || words(heading).iter().any(is_scope);
    let headings = sentence.headings.iter().map(|heading| &**heading);
    let narrow = headings.filter(|heading| !heading.contains(".md")).filter(is_narrow);
    narrow.chain([&*sentence.lead_in]).collect::<Vec<_>>().join("\n").to_lowercase()
}

fn stances(sentence: &Sentence) -> Vec<Stance> {
    let above = sentence.headings.last().into_iter().chain([&sentence.lead_in]);
    let is_reversed = above.flat_map(|text| words(text)).any(|word| is_among(&word, REVERSALS));
    // Paths and flags keep their punctuation, since `-f` is not `f`.
    let text = sentence.text.to_lowercase().replace('’', "'").replace('`', "");
    let all =
        text.split_whitespace().map(|word| word.trim_matches(['.', ',', ';', ':', '!', '(', ')']));
    let order: Vec<_> = all.filter(|word| !word.is_empty() && !is_among(word, FILLER)).collect();
    match order[..] {
        ["never" | "don't" | "not", ref rest @ ..] | ["do", "not", ref rest @ ..] => {
            of_order(rest, false)
        }
        ["always", ref rest @ ..] => of_order(rest, true),
        _ if is_reversed => Vec::new(),
        // "Use x, not y" is two orders.
        ["use" | "prefer", ref rest @ ..] => of_choice(rest),
        _ => of_order(&order, true),
    }
}

fn of_order(order: &[&str], is_demanded: bool) -> Vec<Stance> {
    match order {
        ["use", rest @ ..] if is_demanded => of_choice(rest),
        ["use", rest @ ..] => of_use(rest, false),
        [_, _, ..] => vec![(order.join(" "), is_demanded.to_string())],
        _ => Vec::new(),
    }
}

fn of_choice(choice: &[&str]) -> Vec<Stance> {
    let Some(at) = choice.iter().position(|word| is_among(word, "not never instead rather over"))
    else {
        return of_use(choice, true);
    };
    let rejected: Vec<_> =
        choice[at + 1..].iter().copied().filter(|word| !is_among(word, "of than use")).collect();
    // In "use x, not y, for z" the condition governs both halves.
    if rival(&choice[..at]).is_none() || rival(&rejected).is_none() {
        return of_use(choice, true);
    }
    [of_use(&choice[..at], true), of_use(&rejected, false)].concat()
}

fn of_use(thing: &[&str], is_demanded: bool) -> Vec<Stance> {
    let Some((row, name)) = rival(thing) else {
        return vec![(format!("use {}", thing.join(" ")), is_demanded.to_string())];
    };
    let mut stances = vec![(format!("use {name}"), is_demanded.to_string())];
    if is_demanded {
        if name.ends_with("-spaces") {
            stances.extend(of_use(&["spaces"], true));
        }
        stances.push((row.to_owned(), name));
    }
    stances
}

/// Returns the row of [`RIVALS`] and the name, if the words name a rival and nothing else.
fn rival(thing: &[&str]) -> Option<(&'static str, String)> {
    let name: Vec<_> = thing.iter().copied().filter(|word| !is_among(word, NEUTRAL)).collect();
    let name = name.join("-");
    let name = if name.ends_with("-space") { name + "s" } else { name };
    // Bun is a test runner too, so choosing it for tests says nothing of packages.
    let is_about_tests = thing.iter().any(|word| word.starts_with("test"));
    let row = RIVALS.into_iter().find(|row| is_among(&name, row))?;
    (!is_about_tests || row.contains("jest")).then_some((row, name))
}
