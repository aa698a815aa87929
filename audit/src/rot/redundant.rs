//! Sentences that one host loads twice.

use std::collections::HashMap;

use syntaur_core::format::names::short;

use super::{Finding, Kind, Subject, place};
use crate::counted;
use crate::outline::{Sentence, is_among};
use crate::project::Project;

const FILLER: &str = "a an the always please you should must all";
/// Shorter sentences, such as "Run the tests.", recur for good reasons.
const MIN_WORDS: usize = 5;
/// Longer sentences recur too, in the parallel sections of one file.
const MIN_WORDS_ACROSS_SECTIONS: usize = 12;

/// Neighbouring sentences that all repeat one file, which make one finding.
struct Repeat<'a> {
    first: &'a Sentence,
    original_file: &'a Subject<'a>,
    original: &'a Sentence,
    count: usize,
}

pub(super) fn find(project: &Project, subjects: &[Subject]) -> Vec<Finding> {
    let mut seen = HashMap::<String, (&Subject, &Sentence)>::new();
    let mut findings = Vec::new();
    for subject in subjects {
        if !subject.is_in_project || stands_alone(project, subject) {
            continue;
        }
        let mut repeats = Vec::<Repeat>::new();
        let mut follows_repeat = false;
        for sentence in subject.sentences() {
            let Some(key) = key(sentence) else { continue };
            let known = seen.get(&key).copied();
            let repeated = known.filter(|known| repeats_it(*known, subject, sentence));
            let Some((original_file, original)) = repeated else {
                if known.is_none_or(|(other, _)| !other.entry.is_always()) {
                    seen.insert(key, (subject, sentence));
                }
                follows_repeat = false;
                continue;
            };
            match repeats.last_mut() {
                Some(run) if follows_repeat && std::ptr::eq(run.original_file, original_file) => {
                    run.count += 1;
                }
                _ => repeats.push(Repeat { first: sentence, original_file, original, count: 1 }),
            }
            follows_repeat = true;
        }
        for Repeat { first, original_file, original, count } in repeats {
            let place = place(project, subject.source, original_file.source, original.line);
            let more = match count - 1 {
                0 => "is".to_owned(),
                more => format!("and {} after it are", counted(more, "sentence")),
            };
            let message = format!("\"{}\" {more} already at {place}", short(first.text.trim()));
            findings.push(Finding::new(
                Kind::Redundant,
                subject.source,
                first.line,
                message,
                "keep one copy",
            ));
        }
    }
    findings
}

/// A subfolder with its own `.claude` is meant to be opened by itself, so its copies are needed.
fn stands_alone(project: &Project, subject: &Subject) -> bool {
    let folders = subject.entry.path.ancestors().skip(1);
    folders
        .take_while(|dir| dir.starts_with(&project.dir) && *dir != project.dir)
        .any(|dir| dir.join(".claude").is_dir())
}

/// Reduces a sentence to what is compared, without case, filler and closing punctuation. Returns
/// `None` unless it is a statement that is long enough.
fn key(sentence: &Sentence) -> Option<String> {
    let text = sentence.text.trim_end().to_lowercase().replace('`', "");
    let words: Vec<_> =
        text.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '!'])).collect();
    let is_statement = sentence.is_prose && words.len() >= MIN_WORDS && !text.ends_with(':');
    let meant = || words.iter().filter(|word| !is_among(word, FILLER)).copied().collect::<Vec<_>>();
    is_statement.then(|| meant().join(" "))
}

fn repeats_it(
    (other, original): (&Subject, &Sentence),
    subject: &Subject,
    sentence: &Sentence,
) -> bool {
    if !std::ptr::eq(other, subject) {
        // Two files that load on demand may never meet.
        return other.entry.is_always();
    }
    (original.headings == sentence.headings && original.lead_in == sentence.lead_in)
        || sentence.text.split_whitespace().count() >= MIN_WORDS_ACROSS_SECTIONS
}
