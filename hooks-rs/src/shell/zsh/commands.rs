//! Lists, simple commands and redirects.

use super::Rewriter;
use crate::effects::holes::UNKNOWN;

const CLOSERS: [&str; 9] = ["}", "then", "elif", "else", "fi", "do", "done", "esac", "end"];

/// Each redirect with bash's spelling of it. Of two that start alike, the longer comes first.
#[rustfmt::skip]
const REDIRECTS: [(&str, &str); 24] = [
    ("&>>!", "&>>"), ("&>>|", "&>>"), (">>&!", "&>>"), (">>&|", "&>>"), (">>&", "&>>"),
    ("&>>", "&>>"), ("&>!", "&>"), ("&>|", "&>"), (">&!", "&>"), (">&|", "&>"), ("&>", "&>"),
    (">>!", ">>"), (">>|", ">>"), (">>", ">>"), (">!", ">|"), (">|", ">|"), (">&", ">&"),
    (">", ">"), ("<<<", "<<<"), ("<<-", "<<-"), ("<<", "<<"), ("<>", "<>"), ("<&", "<&"),
    ("<", "<"),
];

impl Rewriter<'_> {
    pub(super) fn script(&mut self) {
        while self.at < self.text.len() {
            let start = self.at;
            self.list();
            // What is left closes nothing, and the parser will say so.
            if self.at == start {
                self.at += self.next_word().len();
            }
            if self.at == start {
                self.advance();
            }
        }
    }

    /// Stops at what closes the list, or after a command that no separator follows.
    pub(super) fn list(&mut self) {
        loop {
            self.skip_separators();
            if self.is_at_closer() {
                return;
            }
            self.sublist();
            if self.replace("&!", "&") || self.replace("&|", "&") || self.take("&") {
                self.needs_separator = false;
            } else if !self.rest().starts_with([';', '\n', '#']) {
                return;
            }
        }
    }

    pub(super) fn skip_separators(&mut self) {
        self.skip_lines();
        while !self.is_at_end_of_arm() && self.take(";") {
            self.needs_separator = false;
            self.skip_lines();
        }
    }

    fn is_at_end_of_arm(&self) -> bool {
        [";;", ";&", ";|"].iter().any(|end| self.sees(end))
    }

    pub(super) fn is_at_closer(&self) -> bool {
        matches!(self.peek(), None | Some(')'))
            || self.is_at_end_of_arm()
            || CLOSERS.contains(&self.next_word())
    }

    /// Reads pipelines that `&&` and `||` join.
    pub(super) fn sublist(&mut self) {
        loop {
            self.nested(Self::command);
            self.needs_separator = true;
            if !["&&", "||", "|&", "|"].iter().any(|joiner| self.take(joiner)) {
                return;
            }
            self.skip_lines();
        }
    }

    fn command(&mut self) {
        while ["!", "time", "coproc"].iter().any(|word| self.take_word(word)) {
            self.skip_blanks();
        }
        self.insert("");
        let (start, mut redirects) = (self.out.len(), String::new());
        self.needs_separator = false;
        if !self.compound(&mut redirects) {
            self.simple_command(&mut redirects);
        }
        self.skip_blanks();
        while self.redirect(&mut redirects) {
            self.skip_blanks();
        }
        if let Some(is_readable) = self.is_readable {
            self.insert("");
            if !is_readable(&self.out[start..]) {
                self.out.truncate(start);
                self.out.extend(["eval ", UNKNOWN, &redirects, " "]);
            }
        }
    }

    pub(super) fn simple_command(&mut self, redirects: &mut String) {
        loop {
            self.skip_blanks();
            if self.take("()") {
                return self.function_body();
            }
            if self.sees("#") || !self.redirect(redirects) && !self.word() {
                return;
            }
        }
    }

    /// Reads a redirect if one comes next, and adds it to `redirects`.
    fn redirect(&mut self, redirects: &mut String) -> bool {
        let after_number = self.rest().trim_start_matches(|letter: char| letter.is_ascii_digit());
        let found = REDIRECTS.into_iter().find(|(written, _)| after_number.starts_with(written));
        let Some((written, in_bash)) = found.filter(|_| !super::words::is_part(after_number))
        else {
            return false;
        };
        self.insert("");
        let start = self.out.len();
        self.at = self.text.len() - after_number.len();
        self.replace(written, in_bash);
        self.skip_blanks();
        let target = self.at;
        self.word();
        if matches!(written, "<<" | "<<-") {
            self.heredocs.push(self.text[target..self.at].replace(['\'', '"', '\\'], ""));
        }
        self.insert("");
        redirects.extend([" ", &self.out[start..]]);
        true
    }
}
