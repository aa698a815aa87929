//! From command text to a parse tree, within the limits.

use std::borrow::Cow;
use std::cell::Cell;

use rable::Node;

use super::budget::{MAX_NESTING, MAX_SOURCE_BYTES, MAX_SOURCE_COMMANDS};
use super::{Shell, zsh};

const LIFTED_FROM_BYTES: usize = 2 << 10;
/// The character on both sides of the number that stands for a lifted body.
const LIFT_MARK: char = '\u{4}';
/// The parser recurses once for each command of a list. Pages are mapped only when they are used.
const STACK_BYTES: usize = 512 << 20;
const FITS_ANY_STACK_BYTES: usize = 2 << 10;
const MAX_ATTEMPTS: usize = 6;
const MAX_HEREDOC_SEARCHES: usize = 64;

impl Shell<'_> {
    pub(super) fn run_source(&mut self, text: &str) {
        let mut run = || {
            let text = self.lift_bodies(text);
            let nodes = if self.is_zsh() { self.parse_zsh(&text) } else { self.parse(&text) };
            for node in &nodes {
                self.run(node);
            }
        };
        if text.len() <= FITS_ANY_STACK_BYTES {
            run();
        } else {
            stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, run);
        }
    }

    /// Parses as much of `whole` as it can. As in bash, the lines before a syntax error still
    /// count, and so do those before a limit.
    pub(super) fn parse(&mut self, whole: &str) -> Vec<Node> {
        let (mut text, nesting) = within_limits(whole);
        for _ in 0..MAX_ATTEMPTS {
            self.effects.unchecked |= text.len() < whole.len();
            if text.is_empty() || !self.affords_parsing(text, nesting) {
                break;
            }
            match rable::parse(text, true) {
                Ok(nodes) => return nodes,
                Err(error) => text = before_line(text, error.line()),
            }
        }
        self.effects.unchecked |= !whole.is_empty();
        Vec::new()
    }

    /// The parser reads a substitution again for each one around it.
    fn affords_parsing(&self, text: &str, nesting: usize) -> bool {
        self.disk.budget.spend(4 + text.len() * (8 + nesting) / 16)
    }

    /// What the parser rejects may be right in zsh, and so costs only the command that it is in.
    fn parse_zsh(&mut self, whole: &str) -> Vec<Node> {
        let (text, _) = within_limits(whole);
        self.effects.unchecked |= text.len() < whole.len();
        let rewritten = zsh::as_bash(text, None);
        let (kept, nesting) = within_limits(&rewritten);
        if kept.len() < rewritten.len() || !self.affords_parsing(kept, nesting) {
            return self.parse(&rewritten);
        }
        if let Ok(nodes) = rable::parse(kept, true) {
            return nodes;
        }
        let tried = Cell::new(0);
        let is_readable = |command: &str| {
            tried.set(tried.get() + command.len());
            tried.get() > MAX_SOURCE_BYTES / 2
                || !self.affords_parsing(command, nesting)
                || rable::parse(command, true).is_ok()
        };
        let mended = zsh::as_bash(text, Some(&is_readable));
        self.parse(&mended)
    }

    /// Swaps each long run of lines that looks like a heredoc's body for a mark. The parser still
    /// decides what the mark is part of, and [`Self::restored`] puts the lines back there.
    fn lift_bodies<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        if !is_heavy(text) {
            return Cow::Borrowed(text);
        }
        let (mut kept, mut rest) = (String::new(), text);
        for _ in 0..MAX_HEREDOC_SEARCHES {
            let Some(at) = rest.find("<<") else { break };
            let Some((line, after)) = rest[at + 2..].split_once('\n') else { break };
            kept.push_str(&rest[..rest.len() - after.len()]);
            rest = after;
            let Some(length) = body_length(line, after) else { continue };
            if is_heavy(&after[..length]) {
                kept.push_str(&format!("{LIFT_MARK}{}{LIFT_MARK}", self.lifted.len()));
                self.lifted.push(after[..length].to_owned());
            } else {
                kept.push_str(&after[..length]);
            }
            rest = &after[length..];
        }
        Cow::Owned(kept + rest)
    }

    pub(super) fn restored<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.lifted.is_empty() || !text.contains(LIFT_MARK) {
            return Cow::Borrowed(text);
        }
        let piece = |(index, piece): (usize, &'t str)| {
            let number = piece.parse().ok().filter(|_| index % 2 == 1);
            let body = number.and_then(|number: usize| self.lifted.get(number));
            body.filter(|body| self.disk.budget.spend_copying(body.len()))
                .map_or(piece, |body| body)
        };
        Cow::Owned(text.split(LIFT_MARK).enumerate().map(piece).collect())
    }
}

/// Whether `text` is long or full of brackets. Prose may have brackets that never close, which must
/// not count as nesting.
fn is_heavy(text: &str) -> bool {
    text.len() >= LIFTED_FROM_BYTES || text.matches(['(', '{']).count() >= MAX_NESTING / 4
}

/// Measures the heredoc body at the start of `after`. `opening` is the rest of the line after `<<`.
fn body_length(opening: &str, after: &str) -> Option<usize> {
    let word = opening.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let end = word.find(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
    let delimiter = Some(&word[..end.unwrap_or(word.len())]).filter(|word| !word.is_empty())?;
    let mut start = 0_usize;
    for line in after.split('\n') {
        let bare = if opening.starts_with('-') { line.trim_start_matches('\t') } else { line };
        if bare == delimiter {
            return Some(start.saturating_sub(1));
        }
        start += line.len() + 1;
    }
    None
}

/// Returns the leading commands that fit the limits, and how deeply their brackets nest.
fn within_limits(text: &str) -> (&str, usize) {
    let (mut open, mut deepest, mut commands, mut last_end) = (0_usize, 0, 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'{' => open += 1,
            b')' | b'}' => open = open.saturating_sub(1),
            b'\n' | b';' | b'&' | b'|' => {
                commands += 1;
                let is_doubled = at > 0 && matches!(text.as_bytes()[at - 1], b'&' | b'|');
                if open == 0 && !is_doubled {
                    last_end = at;
                }
            }
            _ => {}
        }
        if at == MAX_SOURCE_BYTES || open > MAX_NESTING || commands > MAX_SOURCE_COMMANDS {
            return (&text[..last_end], 0);
        }
        deepest = deepest.max(open);
    }
    (text, deepest)
}

/// Returns the lines before line `number`, and in any case fewer than there are.
fn before_line(text: &str, number: usize) -> &str {
    let ends = text.trim_end().match_indices('\n').take(number.saturating_sub(1));
    &text[..ends.last().map_or(0, |(at, _)| at)]
}
