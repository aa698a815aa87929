//! `## Questions & Answers` in assignment.md.

use std::ops::Range;

use serde::Serialize;

use crate::error::{Advice, Error, Result};
use crate::format::document::{Document, markdown};
use crate::model::records::{append, ensure_section, required};
use crate::sys::time;

const PENDING: &str = "pending";
const RELAYED_BY: &str = "Relayed by";

#[derive(Clone, Debug, Serialize)]
pub struct Question {
    /// The question's number, counted from 1 in the order of asking.
    pub number: usize,
    pub question: String,
    pub answer: Option<String>,
    /// The agent that wrote the answer down, if the user did not.
    #[serde(rename = "relayedBy", skip_serializing_if = "Option::is_none")]
    pub relayed_by: Option<String>,
    /// The `**A:**` line, or the place for one that is missing.
    #[serde(skip)]
    line: Range<usize>,
}

/// Says whether the text under `**A:**` is nothing, or only the word that stands in for an answer.
fn is_pending(answer: &str) -> bool {
    let is_mark = |letter: char| letter.is_whitespace() || "_*`.…()[]-".contains(letter);
    let answer = markdown::without_comments(answer);
    let first = answer.trim_matches(is_mark).lines().next().unwrap_or(PENDING);
    first.trim_matches(is_mark).eq_ignore_ascii_case(PENDING)
}

pub fn count_unanswered(body: &str) -> usize {
    // Most assignments have no questions, and listing thousands should not parse their bodies.
    if !["**", "Q:", "q:"].iter().any(|sign| body.contains(sign)) {
        return 0;
    }
    list(body).iter().filter(|question| question.answer.is_none()).count()
}

/// Returns the level of a heading, and its question if it is one.
fn heading(line: &str) -> Option<(usize, Option<&str>)> {
    let (level, title) = markdown::heading(line)?;
    let asked = title.split_at_checked(2).filter(|(mark, _)| mark.eq_ignore_ascii_case("Q:"));
    Some((level, asked.map(|(_, question)| question)))
}

pub fn list(body: &str) -> Vec<Question> {
    let mut questions: Vec<Question> = Vec::new();
    let mut add = |title: &str, details: Range<usize>, answer, line| {
        let details = body[details].lines();
        let relayed_by = details.clone().find_map(|text| markdown::labelled(text, RELAYED_BY));
        let relayed_by = relayed_by.map(|name| name.trim().to_owned());
        let is_label =
            |text| ["Asked", RELAYED_BY].iter().any(|it| markdown::labelled(text, it).is_some());
        let details = details.filter(|text| !is_label(text));
        let question = [title].into_iter().chain(details).collect::<Vec<_>>().join("\n");
        let (number, question) = (questions.len() + 1, question.trim().to_owned());
        questions.push(Question { number, question, answer, relayed_by, line });
    };
    let end_of_text = |before: usize| body[..before].trim_end().len();
    let mut title = "";
    let mut asked_from = 0;
    // This is the heading level of the question that has met no `**A:**` yet, if there is one.
    let mut waiting = None;
    let mut lines = markdown::structural_lines(body).peekable();
    while let Some(line) = lines.next() {
        if let Some((level, asked)) = heading(line.text) {
            match waiting {
                Some(outer) if level > outer && asked.is_none() => continue,
                Some(_) => {
                    let at = end_of_text(line.start);
                    add(title, asked_from..line.start, None, at..at);
                }
                None => {}
            }
            title = asked.unwrap_or("");
            asked_from = line.end;
            waiting = asked.is_some().then_some(level);
        } else if let Some(first) = markdown::labelled(line.text, "A") {
            let continues =
                |text| heading(text).is_none() && markdown::labelled(text, "A").is_none();
            while lines.next_if(|next| continues(next.text)).is_some() {}
            let end = lines.peek().map_or(body.len(), |next| next.start);
            let answer = format!("{first}\n{}", &body[line.end..end]).trim().replace("\r\n", "\n");
            let answer = Some(answer).filter(|answer| !is_pending(answer));
            add(title, asked_from..line.start, answer, line.start..line.start + line.text.len());
            asked_from = end;
            waiting = None;
        }
    }
    if waiting.is_some() {
        let at = end_of_text(body.len());
        add(title, asked_from..body.len(), None, at..at);
    }
    questions
}

/// Adds a question, and returns its number. Lines after the first go under the heading.
pub fn ask(document: &mut Document, text: &str) -> Result<usize> {
    ask_at(document, text, time::now())
}

pub(crate) fn ask_at(document: &mut Document, text: &str, now: time::Timestamp) -> Result<usize> {
    let text = required(text, "question")?.trim();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let details =
        if rest.is_empty() { String::new() } else { format!("\n{}\n\n", markdown::prose(rest)) };
    let heading = markdown::one_line(first);
    let entry = format!("### Q: {heading}\n**Asked:** {now}\n{details}**A:** {PENDING}");
    let section = ensure_section(document, "Questions & Answers")?;
    let number = list(&document.body()[..section.end]).len() + 1;
    append(document, section, "No questions yet.", &entry)?;
    Ok(number)
}

/// Answers the question with this number, or else the only open one, and returns it.
pub fn answer(
    document: &mut Document,
    number: Option<usize>,
    text: &str,
    relayed_by: Option<&str>,
) -> Result<Question> {
    let text = required(text, "answer")?.trim();
    let mut open = list(document.body());
    open.retain(|question| question.answer.is_none());
    let wanted: Vec<_> =
        open.iter().filter(|open| number.is_none_or(|n| n == open.number)).collect();
    let [question] = wanted[..] else {
        let line = |open: &Question| {
            format!("\n  {}. {}", open.number, markdown::one_line(&open.question))
        };
        let lines: String = open.iter().map(line).collect();
        let choose = "choose one with --question N";
        return Err(match number {
            _ if open.is_empty() => Error::refused("no question is waiting for an answer", ""),
            Some(n) => Error::refused(
                format!("question {n} is not open; these are:{lines}"),
                Advice::terminal(choose),
            ),
            None => Error::refused(
                format!("several questions are open:{lines}"),
                Advice::terminal(choose),
            ),
        });
    };
    // An answer that is this very word must not leave the question open.
    let written = if is_pending(text) { format!("\"{text}\"") } else { text.to_owned() };
    let lead = if question.line.is_empty() { "\n\n" } else { "" };
    let relay = relayed_by.map(|name| markdown::label(RELAYED_BY, name) + "\n").unwrap_or_default();
    let entry = format!("{lead}{relay}{}", markdown::label("A", &written));
    document.splice_body(question.line.clone(), &entry)?;
    Ok(Question {
        answer: Some(text.to_owned()),
        relayed_by: relayed_by.map(str::to_owned),
        ..question.clone()
    })
}
