//! Files and folders that are named, and gone.

use std::collections::HashSet;
use std::path::Path;

use path_clean::PathClean;
use syntaur_core::format::names;
use syntaur_core::sys::files;

use super::places::Places;
use super::{Finding, Kind, Subject, references, trees};
use crate::outline::{Form, is_among};
use crate::project::Project;
use crate::source::Source;

const INTERPRETERS: &str = "sh bash zsh source python python3 node tsx ts-node ruby perl";

/// Lists each name in the file's prose and commands that may be a path, with its line and form.
fn named_paths<'a>(subject: &Subject<'a>) -> Vec<(usize, &'a str, Form)> {
    let mut named = Vec::new();
    for mention in references::mentions(subject) {
        let text = mention.text.as_str();
        match mention.form {
            Form::Link if !text.contains(':') => named.push((mention.line, text, Form::Link)),
            Form::Code if !text.contains(' ') => named.push((mention.line, text, Form::Code)),
            Form::Word => {
                let word = text.trim_start_matches(['(', '"']);
                let word = word.trim_end_matches(['.', ',', ';', ':', ')', '"']);
                named.push((mention.line, word, Form::Word));
            }
            _ => {}
        }
    }
    for (line, command) in references::commands(subject) {
        let by_interpreter = command.windows(2).find(|pair| is_among(pair[0], INTERPRETERS));
        let program = command.first().filter(|word| word.starts_with("./"));
        if let Some(script) = by_interpreter.map(|pair| &pair[1]).or(program) {
            named.push((line, *script, Form::Code));
        }
    }
    for sentence in subject.sentences() {
        // A bare name is a reference only where the reader is sent to it.
        let is_sent = |at: usize| {
            let before = &sentence.text[..at];
            ["See ", "see ", "Read ", "read "].iter().any(|verb| before.ends_with(verb))
        };
        for mention in &sentence.mentions {
            if mention.form == Form::Code && is_document(&mention.text) && is_sent(mention.at) {
                named.push((mention.line, mention.text.as_str(), Form::Link));
            }
        }
    }
    named
}

pub(super) fn find(project: &Project, subject: &Subject) -> Vec<Finding> {
    let places = Places::around(project, &subject.source.path);
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for (line, text, form) in named_paths(subject) {
        let name = text.split([':', '#', '?']).next().unwrap_or("").replace("%20", " ");
        let path = Path::new(&name).clean();
        if !places.is_project_path(&name, form) {
            continue;
        }
        let is_first_on_line = seen.insert((line, path.clone()));
        if is_first_on_line && !places.has(&path) {
            findings.push(missing(project, subject.source, line, &name, &places.expected(&path)));
        }
    }
    for block in subject.blocks() {
        for (line, path) in trees::lost(block, |path| places.has(path)) {
            let name = path.to_string_lossy();
            if places.can_be_checked(&name) {
                let expected = places.expected(&path);
                findings.push(missing(project, subject.source, line, &name, &expected));
            }
        }
    }
    findings
}

fn is_document(name: &str) -> bool {
    !name.contains([' ', '/']) && Path::new(name).extension().is_some_and(|found| found == "md")
}

/// Makes the finding for a path that is gone, and suggests where it may have gone to.
pub fn missing(
    project: &Project,
    source: &Source,
    line: usize,
    name: &str,
    path: &Path,
) -> Finding {
    let file_name = path.file_name().unwrap_or_default();
    let namesakes: Vec<_> = project.named(file_name).take(2).collect();
    let fix = if let [only] = namesakes[..] {
        Some(format!("did it move to `{}`?", project.shown(only)))
    } else {
        let siblings = files::names_in(path.parent().unwrap_or(path)).unwrap_or_default();
        names::did_you_mean(&file_name.to_string_lossy(), siblings.iter().map(String::as_str))
    };
    let fix = fix.unwrap_or_else(|| "correct the path, or remove what is said of it".to_owned());
    Finding::new(Kind::Stale, source, line, format!("`{name}` does not exist"), fix)
}
