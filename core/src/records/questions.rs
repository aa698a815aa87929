//! `## Questions & Answers` in assignment.md.

use std::ops::Range;

use serde::Serialize;

use super::{append, ensure_section, required};
use crate::document::{Document, markdown};
use crate::error::{Error, Result};
use crate::time;

const PENDING: &str = "pending";

#[derive(Clone, Debug, Serialize)]
pub struct Question {
    /// From 1, in the order asked.
    pub number: usize,
    pub question: String,
    pub answer: Option<String>,
    /// The `**A:**` line.
    #[serde(skip)]
    line: Range<usize>,
}

fn is_pending(answer: &str) -> bool {
    answer.eq_ignore_ascii_case(PENDING)
}

pub fn count_unanswered(body: &str) -> usize {
    // Most assignments have no questions, and listing thousands should not parse their bodies.
    if !body.contains("**") {
        return 0;
    }
    let answers =
        markdown::structural_lines(body).filter_map(|line| markdown::labelled(line.text, "A"));
    answers.filter(|answer| is_pending(answer)).count()
}

pub fn list(body: &str) -> Vec<Question> {
    let mut questions: Vec<Question> = Vec::new();
    let (mut title, mut asked_from) = ("", 0);
    let mut lines = markdown::structural_lines(body).peekable();
    while let Some(line) = lines.next() {
        if let Some((_, heading)) = markdown::heading(line.text) {
            title = heading
                .get(..2)
                .filter(|q| q.eq_ignore_ascii_case("Q:"))
                .map_or("", |_| &heading[2..]);
            asked_from = line.end;
        } else if let Some(first) = markdown::labelled(line.text, "A") {
            let continues =
                |text| markdown::heading(text).is_none() && markdown::labelled(text, "A").is_none();
            while lines.next_if(|next| continues(next.text)).is_some() {}
            let end = lines.peek().map_or(body.len(), |next| next.start);
            let details = body[asked_from..line.start].lines();
            let details = details.filter(|text| markdown::labelled(text, "Asked").is_none());
            let question = [title].into_iter().chain(details).collect::<Vec<_>>().join("\n");
            let answer = format!("{first}\n{}", &body[line.end..end]).trim().replace("\r\n", "\n");
            questions.push(Question {
                number: questions.len() + 1,
                question: question.trim().to_owned(),
                answer: (!is_pending(first)).then_some(answer),
                line: line.start..line.start + line.text.len(),
            });
            asked_from = end;
        }
    }
    questions
}

/// Returns the new question's number. Lines after the first go under the heading.
pub fn ask(document: &mut Document, text: &str) -> Result<usize> {
    let text = required(text, "question")?.trim();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let details =
        if rest.is_empty() { String::new() } else { format!("\n{}\n\n", markdown::prose(rest)) };
    let (heading, now) = (markdown::one_line(first), time::now());
    let entry = format!("### Q: {heading}\n**Asked:** {now}\n{details}**A:** {PENDING}");
    let section = ensure_section(document, "Questions & Answers")?;
    let number = list(&document.body()[..section.end]).len() + 1;
    append(document, section, "No questions yet.", &entry)?;
    Ok(number)
}

/// Answers the question with this number, or else the only open one, and returns it.
pub fn answer(document: &mut Document, number: Option<usize>, text: &str) -> Result<Question> {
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
            Some(n) => {
                Error::refused(format!("question {n} is not open; these are:{lines}"), choose)
            }
            None => Error::refused(format!("several questions are open:{lines}"), choose),
        });
    };
    // An answer that is this very word must not leave the question open.
    let is_ambiguous = text.lines().next().is_some_and(|first| is_pending(first.trim()));
    let written = if is_ambiguous { format!("\"{text}\"") } else { text.to_owned() };
    document.splice_body(question.line.clone(), &markdown::label("A", &written))?;
    Ok(Question { answer: Some(text.to_owned()), ..question.clone() })
}
