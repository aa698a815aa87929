//! The few PowerShell forms that write a file: redirects, `Out-File`, `Set-Content` and their kin.

use std::path::Path;

use syntaur_core::sys::env::Env;

use super::Shell;
use super::budget::{MAX_SOURCE_BYTES, PER_COMMAND};
use crate::effects::holes::UNKNOWN;
use crate::effects::{Effects, Extent};

const SWITCHES: [&str; 7] =
    ["-append", "-force", "-nonewline", "-noclobber", "-recurse", "-passthru", "-whatif"];

#[derive(Default)]
struct Word {
    text: String,
    is_quoted: bool,
}

pub fn effects(env: &Env, cwd: &Path, command: &str) -> Effects {
    let mut shell = Shell::new(env, cwd);
    shell.effects.unchecked = true;
    let mut rest = &command[..command.floor_char_boundary(MAX_SOURCE_BYTES)];
    while !rest.is_empty() && shell.disk.budget.spend(PER_COMMAND) {
        let words = shell.next_statement(&mut rest);
        shell.statement(&words);
    }
    shell.finish()
}

impl Shell<'_> {
    fn next_statement(&self, rest: &mut &str) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            *rest = rest.trim_start_matches([' ', '\t', '\r']);
            let Some(first) = rest.chars().next() else { return words };
            let quote = ["@'", "@\"", "'", "\""].into_iter().find(|quote| rest.starts_with(quote));
            let (text, after) = match (first, quote) {
                (';' | '|' | '\n' | '{' | '}' | '&', _) => {
                    *rest = &rest[1..];
                    return words;
                }
                ('#', _) => ("", rest.find('\n').map_or("", |at| &rest[at..])),
                ('>', _) => rest.split_at(if rest.starts_with(">>") { 2 } else { 1 }),
                ('=', _) => rest.split_at(1),
                (_, Some(quote)) => {
                    let end: String = quote.chars().rev().collect();
                    rest[quote.len()..].split_once(&end).unwrap_or((rest, ""))
                }
                _ => rest.split_at(
                    rest.find([' ', '\t', '\r', '\n', ';', '|', '>', '=', '}'])
                        .unwrap_or(rest.len()),
                ),
            };
            let is_literal = quote.is_some_and(|quote| quote.ends_with('\''))
                || after.trim_start().starts_with('=');
            let text = if is_literal { text.to_owned() } else { self.interpolated(text) };
            if first != '#' {
                words.push(Word { text, is_quoted: quote.is_some() });
            }
            *rest = after;
        }
    }

    fn interpolated(&self, text: &str) -> String {
        let mut pieces = text.split('$');
        let start = pieces.next().unwrap_or_default();
        let mut expanded = if start.starts_with('(') { UNKNOWN } else { start }.to_owned();
        for piece in pieces {
            let end =
                piece.find(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
            let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
            let value = match name.to_lowercase().as_str() {
                "null" => Some("/dev/null".to_owned()),
                "home" | "env:userprofile" => self.text_of("HOME"),
                "pwd" => self.text_of("PWD"),
                lower if lower.starts_with("env:") => {
                    name.get(4..).and_then(|name| self.text_of(name))
                }
                lower => self.text_of(&format!("${lower}")),
            };
            let value = value.filter(|value| self.disk.budget.spend_copying(value.len()));
            expanded.extend([value.as_deref().unwrap_or(UNKNOWN), rest]);
        }
        expanded
    }

    fn statement(&mut self, words: &[Word]) {
        let home = self.text_of("HOME").unwrap_or_default();
        let path = |word: &Word| {
            let path = word.text.replace('\\', "/");
            path.strip_prefix('~').map_or(path.clone(), |rest| format!("{home}{rest}"))
        };
        let is_redirect = |word: &Word| !word.is_quoted && word.text.starts_with('>');
        for pair in words.windows(2).filter(|pair| is_redirect(&pair[0])) {
            self.write(&path(&pair[1]));
        }
        let Some((name, mut rest)) = words.split_first() else { return };
        let (mut named, mut first) = (None, None);
        while let Some(word) = rest.split_off_first().filter(|word| !is_redirect(word)) {
            let option = word.text.to_lowercase();
            if word.is_quoted || !option.starts_with('-') {
                first = first.or(Some(word));
            } else if !SWITCHES.contains(&option.as_str()) {
                let value = rest.split_off_first();
                if ["-path", "-filepath", "-literalpath"].contains(&option.as_str()) {
                    named = named.or(value);
                }
            }
        }
        let Some(target) = named.or(first).map(path) else { return };
        match name.text.to_lowercase().as_str() {
            variable if target == "=" => {
                self.set(variable, if let [_, _, value] = words { &value.text } else { UNKNOWN });
            }
            "out-file" | "set-content" | "add-content" | "clear-content" | "new-item"
            | "tee-object" => self.write(&target),
            "remove-item" => self.remove(&target, Extent::Tree),
            "set-location" | "cd" => self.scope.cwd = self.absolute(&target),
            _ => {}
        }
    }
}
