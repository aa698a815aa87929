//! Tells what a file says exists from what it gives as an example, an output or history.

use super::Subject;
use crate::outline::{Form, Mention, Sentence, is_among, words};

/// Anywhere near a name, these mean that it need not exist.
const DOUBTS: &str = "e.g eg example examples generated generates created creates output outputs \
    written writes saved saves produces emits removed deleted renamed moved formerly previously \
    longer optional optionally exists exist present absent missing upstream gitignored planned \
    future branch branches";
/// These mean that a name need not exist only if they come before it.
const OPENERS: &str = "create creating generate save such like new no not never don't instead";
const PLACEHOLDERS: &str = "foo bar baz my your some xxx yyy yyyy nnn nnnn name x";
/// How far to each side of a name its sentence is read.
const REACH: usize = 240;

/// Lists the mentions that speak of things as they are now.
pub(super) fn mentions<'a>(subject: &Subject<'a>) -> impl Iterator<Item = &'a Mention> {
    subject.sentences().flat_map(|sentence| {
        let is_meant = move |mention: &&Mention| {
            // A link that leads nowhere is broken whatever is said of it.
            mention.form == Form::Link || !is_hedged(sentence, mention)
        };
        sentence.mentions.iter().filter(is_meant)
    })
}

/// Lists the simple commands in code spans and shell blocks, with their lines.
pub(super) fn commands<'a>(subject: &Subject<'a>) -> Vec<(usize, Vec<&'a str>)> {
    let spans = mentions(subject).filter(|mention| mention.form == Form::Code);
    let blocks = subject.blocks().filter(|block| block.is_shell() && !is_example(&block.lead_in));
    let lines = (spans.map(|span| (span.line, span.text.as_str())))
        .chain(blocks.flat_map(|block| (block.line..).zip(block.text.lines())));
    let mut commands = Vec::new();
    for (line, text) in lines {
        for command in text.split('#').next().unwrap_or("").split(['&', '|', ';']) {
            let words = command.split_whitespace();
            let words = words.skip_while(|word| *word == "$" || word.contains('='));
            commands.push((line, words.collect()));
        }
    }
    commands
}

fn is_hedged(sentence: &Sentence, mention: &Mention) -> bool {
    let (before, after) = sentence.text.split_at(mention.at);
    let before = prose(&before[before.floor_char_boundary(before.len().saturating_sub(REACH))..]);
    let after = prose(&after[..after.floor_char_boundary(REACH)]);
    before.iter().rev().take(8).any(|word| is_among(word, OPENERS))
        || before.iter().chain(after.iter().take(12)).any(|word| is_among(word, DOUBTS))
        || is_example(&sentence.lead_in)
        || sentence.headings.last().is_some_and(|heading| is_example(heading))
}

pub fn has_doubt(remark: &str) -> bool {
    prose(remark).iter().any(|word| is_among(word, DOUBTS))
}

/// Lists the words of a text, less those that are code.
fn prose(text: &str) -> Vec<String> {
    text.split_whitespace().filter(|word| !word.contains('`')).flat_map(words).collect()
}

fn is_example(introduction: &str) -> bool {
    let words = prose(&introduction[..introduction.floor_char_boundary(REACH)]);
    words.iter().any(|word| is_among(word, "e.g example examples bad wrong incorrect create"))
}

/// Tells whether a name is made up, like `src/MyComponent.tsx`, `path/to/file` or `test:<name>`.
pub fn is_placeholder(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./:+ ".contains(letter);
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        previous = letter;
    }
    !name.chars().all(is_plain)
        || name.contains("...")
        || name.contains("path/")
        || words(&spaced).iter().any(|word| is_among(word, PLACEHOLDERS))
}
