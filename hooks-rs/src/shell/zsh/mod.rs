//! Rewrites zsh's own syntax as bash's, so that one parser serves both. All else is left as it is
//! written, and so is text that has been rewritten before. Where the same text means something else
//! in zsh, the interpreter asks for the dialect.

mod commands;
mod compounds;
mod words;

use super::budget::MAX_NESTING;

/// These stand for the `(`, `|` and `)` of a group in a glob, as in `*.(c|h)` or `*(N)`. The parser
/// leaves them in the word, where they cannot be taken for quoted text.
pub const GROUP: char = '\u{5}';
pub const OR: char = '\u{6}';
pub const END: char = '\u{7}';
/// Stands between the names of a loop that takes several values at each turn.
pub const NEXT_NAME: &str = "__and__";

/// Returns `text` in bash's syntax. Each command that `is_readable` rejects becomes an unknown one
/// with the same redirects.
pub fn as_bash(text: &str, is_readable: Option<&dyn Fn(&str) -> bool>) -> String {
    let mut rewriter = Rewriter {
        text,
        at: 0,
        out: String::new(),
        copied: 0,
        heredocs: Vec::new(),
        depth: 0,
        groups: 0,
        needs_separator: false,
        is_readable,
    };
    rewriter.script();
    rewriter.insert("");
    rewriter.out
}

/// Gives the groups in a word their brackets back.
pub fn as_written(word: &str) -> String {
    word.replace(GROUP, "(").replace(OR, "|").replace(END, ")")
}

struct Rewriter<'t> {
    text: &'t str,
    at: usize,
    out: String,
    /// How much of `text` has its counterpart in `out`.
    copied: usize,
    /// The delimiters of the heredocs whose bodies start on the next line.
    heredocs: Vec<String>,
    depth: usize,
    /// How many `{ }` enclose the current command.
    groups: usize,
    /// Whether a command has ended with no `;` or newline after it.
    needs_separator: bool,
    is_readable: Option<&'t dyn Fn(&str) -> bool>,
}

fn ends_word(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'t> Rewriter<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn advance(&mut self) {
        self.at += self.peek().map_or(0, char::len_utf8);
    }

    fn sees(&self, start: &str) -> bool {
        self.rest().starts_with(start)
    }

    fn take(&mut self, start: &str) -> bool {
        let found = self.sees(start);
        self.at += if found { start.len() } else { 0 };
        found
    }

    /// Gives the next word as it is written, which will do to tell a reserved one.
    fn next_word(&self) -> &'t str {
        self.rest().split(ends_word).next().unwrap_or_default()
    }

    fn take_word(&mut self, word: &str) -> bool {
        self.next_word() == word && self.take(word)
    }

    fn insert(&mut self, new: &str) {
        self.out.extend([&self.text[self.copied..self.at], new]);
        self.copied = self.at;
    }

    /// Puts `new` in place of `old`, if that comes next.
    fn replace(&mut self, old: &str, new: &str) -> bool {
        if !self.sees(old) {
            return false;
        }
        self.insert(new);
        self.at += old.len();
        self.copied = self.at;
        true
    }

    /// Ends the last command, as bash needs before a reserved word.
    fn separate(&mut self) {
        if std::mem::take(&mut self.needs_separator) {
            self.insert("; ");
        }
    }

    /// Past the limit on depth, the rest of the text stays as it is.
    fn nested(&mut self, step: impl FnOnce(&mut Self)) {
        if self.depth == 2 * MAX_NESTING {
            self.at = self.text.len();
            return;
        }
        self.depth += 1;
        step(self);
        self.depth -= 1;
    }

    fn skip_blanks(&mut self) {
        while self.take(" ") || self.take("\t") || self.take("\\\n") {}
    }

    /// Passes over blanks, comments and the ends of lines, with the heredocs that follow those.
    fn skip_lines(&mut self) {
        loop {
            self.skip_blanks();
            if self.sees("#") {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            }
            if !self.take("\n") {
                return;
            }
            self.needs_separator = false;
            for delimiter in std::mem::take(&mut self.heredocs) {
                for line in self.rest().split_inclusive('\n') {
                    self.at += line.len();
                    if line.trim_start_matches('\t').trim_end_matches('\n') == delimiter {
                        break;
                    }
                }
            }
        }
    }
}
