//! `syntaur:allow ID`, the comment that exempts its line from a guard or a rule.

use super::Guard;

const ALLOW: &str = "syntaur:allow ";

pub fn line_around(text: &str, at: usize) -> &str {
    let start = memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1);
    &text[start..memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |end| at + end)]
}

pub fn is_allowed(line: &str, guard: Guard, rule: &str) -> bool {
    line.split(ALLOW).skip(1).any(|ids| {
        let ids = ids.split(',').filter_map(|id| {
            id.trim()
                .split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter))
                .next()
        });
        // The dashes of a closing `-->` are no part of it.
        ids.map(|id| id.trim_end_matches('-'))
            .any(|id| id == guard.id() || guard == Guard::Rules && id == rule)
    })
}
