//! Words: their quotes, expansions and globs.

use super::{END, GROUP, OR, Rewriter, ends_word};
use crate::effects::holes::{NAME, SOME_NAME};
use crate::shell::command::assigned_name;

/// The letters that modify a parameter even without braces, as in `$file:h`.
const MODIFIERS: [char; 11] = ['a', 'A', 'e', 'h', 'l', 'P', 'q', 'Q', 'r', 't', 'u'];

/// Whether the `<` or `>` that starts `text` belongs to a word, and so is no redirect.
pub fn is_part(text: &str) -> bool {
    text.starts_with("<(") || text.starts_with(">(") || number_range(text).is_some()
}

/// Finds a glob for numbers, such as `<1-9>`, at the start of `text`.
fn number_range(text: &str) -> Option<&str> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let last = text.strip_prefix('<')?.trim_start_matches(is_digit).strip_prefix('-')?;
    let after = last.trim_start_matches(is_digit).strip_prefix('>')?;
    Some(&text[..text.len() - after.len()])
}

impl Rewriter<'_> {
    /// Reads a word, and returns whether there was one.
    pub(super) fn word(&mut self) -> bool {
        let (start, mut braces) = (self.at, 0_usize);
        while let Some(letter) = self.peek() {
            let so_far = &self.text[start..self.at];
            match letter {
                '=' if so_far.is_empty() && self.replace("=(", "<(") => self.substitution(),
                '<' | '>' if self.take("<(") || self.take(">(") => self.substitution(),
                '<' if let Some(range) = number_range(self.rest()) => {
                    self.replace(range, SOME_NAME);
                }
                '(' if self.sees("()") => break,
                '(' if so_far.ends_with('=') && assigned_name(so_far).is_some() => {
                    self.nested(Self::array);
                }
                '(' => self.glob_group(),
                // In zsh a group may close right after a word.
                '}' if braces == 0
                    && self.groups > 0
                    && self.rest()[1..].chars().next().is_none_or(ends_word) =>
                {
                    break;
                }
                _ if ends_word(letter) => break,
                _ => {
                    braces += usize::from(letter == '{');
                    braces = braces.saturating_sub(usize::from(letter == '}'));
                    self.piece(false);
                }
            }
        }
        self.at > start
    }

    /// Passes over one character, or over all that it quotes or expands.
    fn piece(&mut self, is_quoted: bool) {
        if self.take("\\") {
            self.advance();
        } else if self.take("`") {
            self.skip_escaped_until('`');
        } else if self.take("\"") {
            self.nested(|this| this.pieces_until("\"", true));
        } else if !is_quoted && self.take("'") {
            self.at += self.rest().find('\'').map_or(self.rest().len(), |at| at + 1);
        } else if !is_quoted && self.take("$'") {
            self.skip_escaped_until('\'');
        } else if self.take("$") {
            self.nested(|this| this.expansion(is_quoted));
        } else {
            self.advance();
        }
    }

    fn pieces_until(&mut self, end: &str, is_quoted: bool) {
        while self.peek().is_some() && !self.take(end) {
            self.piece(is_quoted);
        }
    }

    fn skip_escaped_until(&mut self, end: char) {
        while let Some(letter) = self.peek() {
            self.advance();
            match letter {
                '\\' => self.advance(),
                _ if letter == end => return,
                _ => {}
            }
        }
    }

    fn glob_group(&mut self) {
        let mut open = 0_usize;
        while let Some(letter) = self.peek().filter(|letter| *letter != '\n') {
            let marks = [('(', GROUP), ('|', OR), (')', END)];
            let mark = marks.into_iter().find(|(written, _)| *written == letter).map(|it| it.1);
            match mark.or(ends_word(letter).then_some(NAME)) {
                Some(mark) => _ = self.replace(&letter.to_string(), &mark.to_string()),
                None => self.piece(false),
            }
            open += usize::from(letter == '(');
            open -= usize::from(letter == ')');
            if open == 0 {
                return;
            }
        }
    }

    /// Passes over a `(` and all up to its `)`.
    pub(super) fn skip_brackets(&mut self) {
        let mut open = 0_usize;
        while let Some(letter) = self.peek() {
            open += usize::from(letter == '(');
            open = open.saturating_sub(usize::from(letter == ')'));
            self.piece(false);
            if open == 0 {
                return;
            }
        }
    }

    pub(super) fn skip_regex(&mut self) {
        while let Some(letter) = self.peek().filter(|letter| !letter.is_whitespace()) {
            if letter == '(' { self.skip_brackets() } else { self.piece(false) }
        }
    }

    fn substitution(&mut self) {
        self.nested(Self::enclosed_list);
    }

    fn array(&mut self) {
        self.take("(");
        loop {
            self.skip_lines();
            if !self.word() {
                break;
            }
        }
        self.take(")");
    }

    /// Reads what follows a `$`.
    fn expansion(&mut self, is_quoted: bool) {
        if self.sees("((") {
            self.skip_brackets();
        } else if self.take("(") {
            self.enclosed_list();
        } else if self.take("{") {
            self.pieces_until("}", is_quoted);
        } else {
            self.bare_parameter();
        }
    }

    /// Puts braces around a parameter that has a flag, a subscript or a modifier.
    fn bare_parameter(&mut self) {
        let whole = self.rest();
        let unflagged = whole.strip_prefix(['=', '~', '^', '#', '+']).unwrap_or(whole);
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let after_name = match unflagged.chars().next() {
            Some('0'..='9') => unflagged.trim_start_matches(|it: char| it.is_ascii_digit()),
            Some('@') => &unflagged[1..],
            _ => unflagged.trim_start_matches(is_in_name),
        };
        if after_name.len() == unflagged.len() {
            // The second `$` of `$$` starts nothing.
            self.take("$");
            return;
        }
        let subscript = after_name.strip_prefix('[').and_then(|inside| {
            let end = inside.find([']', '[', ' ', '"', '\'', '\n'])?;
            inside[end..].strip_prefix(']')
        });
        let mut after = subscript.unwrap_or(after_name);
        while let Some(rest) = after.strip_prefix(':').and_then(|it| it.strip_prefix(MODIFIERS)) {
            after = rest;
        }
        let parameter = &whole[..whole.len() - after.len()];
        if unflagged.len() < whole.len() || after.len() < after_name.len() {
            self.replace(parameter, &format!("{{{parameter}}}"));
        } else {
            self.take(parameter);
        }
    }
}
