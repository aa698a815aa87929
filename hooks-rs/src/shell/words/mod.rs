//! Word expansion: braces, `~`, variables, substitutions, splitting, globs and quote removal.

pub mod braces;
mod fields;
mod globs;
mod parameters;
pub mod pattern;
mod zsh_globs;
mod zsh_parameters;

use rable::{Node, NodeKind};

use self::fields::{Fields, Quote};
use super::budget::{MAX_VALUE_BYTES, PER_WORD};
use super::command::assigned_name;
use super::disk::Entry;
use super::{Shell, zsh};
use crate::effects::holes::{self, SOME_NAME, UNKNOWN};

/// The character that stands for `"` in a heredoc, while the parser reads it as one quoted word.
const HEREDOC_QUOTE: char = '\u{3}';
const HEREDOC_CHUNK_BYTES: usize = 8 << 10;
const SPECIAL: [char; 14] =
    ['$', '`', '\\', '"', '\'', '~', '{', '*', '?', '[', '(', HEREDOC_QUOTE, '\u{4}', zsh::GROUP];

/// Gives a word as it was written.
pub fn raw_text(word: &Node) -> &str {
    match &word.kind {
        NodeKind::Word { value, .. } | NodeKind::CondTerm { value, .. } => value,
        _ => "",
    }
}

fn parts_of(word: &Node) -> &[Node] {
    if let NodeKind::Word { parts, .. } = &word.kind { parts } else { &[] }
}

/// Swaps each `"` for [`HEREDOC_QUOTE`], except inside a substitution, where it is a real quote.
fn with_quotes_masked(heredoc: &str) -> String {
    let mut masked = String::with_capacity(heredoc.len());
    let mut depth = 0_usize;
    for letter in heredoc.chars() {
        match letter {
            '(' if depth > 0 || masked.ends_with('$') => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        masked.push(if letter == '"' && depth == 0 { HEREDOC_QUOTE } else { letter });
    }
    masked
}

impl Shell<'_> {
    pub(super) fn expand_words(&mut self, words: &[Node]) -> Vec<String> {
        let mut expanded = Vec::with_capacity(words.len());
        for word in words {
            let raw = raw_text(word);
            if !self.disk.budget.spend(PER_WORD) {
                expanded.push(UNKNOWN.to_owned());
                break;
            } else if !raw.contains(SPECIAL) {
                expanded.push(raw.to_owned());
            } else if let Some(variants) = braces::variants(raw, parts_of(word), &self.disk.budget)
            {
                for variant in variants {
                    self.nested(|shell| expanded.extend(shell.expand_list(&variant)));
                }
            } else {
                let separators = self.variable("IFS").map(|value| value.concat());
                let mut fields = Fields::split_at(separators.unwrap_or_else(|| " \t\n".into()));
                self.expand_word(word, &mut fields);
                for field in fields.finish() {
                    expanded.extend(self.expand_glob(field));
                }
            }
        }
        expanded
    }

    /// Expands words that the parser left as text, such as an array's.
    pub(super) fn expand_list(&mut self, raw: &str) -> Vec<String> {
        if !raw.contains(SPECIAL) && !raw.contains('#') {
            return raw.split_whitespace().map(str::to_owned).collect();
        }
        let lines = raw
            .lines()
            .filter_map(|line| line.split(" #").next())
            .filter(|line| !line.trim_start().starts_with('#'));
        let words = self.parse_words(&lines.collect::<Vec<_>>().join(" "));
        words.map_or_else(|| vec![UNKNOWN.to_owned()], |words| self.expand_words(&words))
    }

    fn parse_words(&mut self, raw: &str) -> Option<Vec<Node>> {
        let [command] = <[Node; 1]>::try_from(self.parse(&format!(": {raw}"))).ok()?;
        let NodeKind::Command { mut words, redirects, .. } = command.kind else { return None };
        redirects.is_empty().then(|| words.split_off(1.min(words.len())))
    }

    /// Expands a word without splitting or globbing, as on the right of an assignment.
    pub(super) fn expand_to_text(&mut self, word: &Node) -> String {
        self.expand_whole(word).text
    }

    pub(super) fn expand_to_pattern(&mut self, word: &Node) -> String {
        self.expand_whole(word).pattern()
    }

    fn expand_whole(&mut self, word: &Node) -> fields::Field {
        let mut fields = Fields::default();
        match &word.kind {
            NodeKind::CondTerm { value, .. } => self.expand_raw(value, &mut fields),
            _ => self.expand_word(word, &mut fields),
        }
        fields.finish().pop().unwrap_or_default()
    }

    /// Expands text that the parser left as it was written, such as a default in
    /// `${name:-default}`.
    fn expand_raw(&mut self, raw: &str, fields: &mut Fields) {
        if !raw.contains(['$', '`']) {
            return self.expand_literal(raw, true, fields);
        }
        let Some(words) = self.parse_words(raw) else { return fields.push_value(UNKNOWN) };
        for (index, word) in words.iter().enumerate() {
            fields.push_value(if index > 0 { " " } else { "" });
            self.nested(|shell| shell.expand_word(word, fields));
        }
    }

    /// A long body is read in runs of lines, so that those with nothing to expand cost nothing.
    pub(super) fn expand_heredoc(&mut self, mut body: &str) -> String {
        let mut expanded = String::new();
        while !body.is_empty() {
            let from = body.floor_char_boundary(HEREDOC_CHUNK_BYTES);
            let (chunk, rest) =
                body.split_at(body[from..].find('\n').map_or(body.len(), |at| from + at + 1));
            body = rest;
            let is_plain = !chunk.contains(['$', '`', '\\']);
            // The rest of the command needs the budget more than this text does.
            let words = (!is_plain && expanded.len() < 4 * HEREDOC_CHUNK_BYTES)
                .then(|| self.parse_words(&format!("\"{}\"", with_quotes_masked(chunk))));
            if let Some([word]) = words.flatten().as_deref() {
                let mut fields = Fields::for_heredoc();
                self.expand_word(word, &mut fields);
                expanded.extend(fields.finish().pop().map(|field| field.text));
            } else {
                self.effects.unchecked |= chunk.contains("$(") || chunk.contains('`');
                expanded.extend([chunk, if is_plain { "" } else { UNKNOWN }]);
            }
        }
        expanded
    }

    fn expand_word(&mut self, word: &Node, fields: &mut Fields) {
        for (index, part) in parts_of(word).iter().enumerate() {
            match &part.kind {
                // Past two levels, the parser leaves a substitution as text.
                NodeKind::WordLiteral { value }
                    if fields.quote != Quote::Single
                        && value.starts_with("$(")
                        && value.ends_with(')') =>
                {
                    let source = &value[2..value.len() - 1];
                    self.substitute(fields, |shell| shell.run_source(source));
                }
                NodeKind::WordLiteral { value } | NodeKind::BraceExpansion { content: value } => {
                    self.expand_literal(value, index == 0, fields);
                }
                NodeKind::AnsiCQuote { decoded, .. } => fields.push_quoted(decoded),
                NodeKind::LocaleString { inner, .. } => fields.push_quoted(inner),
                NodeKind::ParamExpansion { param, op, arg } if self.is_zsh() => {
                    let text: String = [Some(param), op.as_ref(), arg.as_ref()]
                        .into_iter()
                        .flatten()
                        .map(String::as_str)
                        .collect();
                    self.expand_zsh_parameter(&text, fields);
                }
                NodeKind::ParamExpansion { param, op, arg } => {
                    self.expand_parameter(
                        param,
                        op.as_deref(),
                        arg.as_deref().unwrap_or_default(),
                        fields,
                    );
                }
                NodeKind::CommandSubstitution { command, .. } => {
                    self.substitute(fields, |shell| shell.run_substituted(command));
                }
                NodeKind::ProcessSubstitution { command, .. } => {
                    let printed =
                        self.capture(|shell| shell.in_subshell(|shell| shell.run(command)));
                    self.disk.set("/dev/fd/63".as_ref(), Entry::File(printed));
                    fields.push_quoted("/dev/fd/63");
                }
                NodeKind::ArithmeticExpansion { expression } => {
                    let value = expression.as_deref().and_then(|sum| self.arithmetic(sum));
                    fields
                        .push_value(&value.map_or(SOME_NAME.to_owned(), |value| value.to_string()));
                }
                NodeKind::ParamIndirect { param, .. }
                    if !self.is_zsh()
                        && let Some(array) =
                            param.strip_suffix("[@]").and_then(|name| self.variable(name)) =>
                {
                    for index in 0..array.len() {
                        fields.push_quoted(&index.to_string());
                        if index + 1 < array.len() {
                            fields.separate();
                        }
                    }
                }
                NodeKind::ParamLength { .. } => fields.push_value(SOME_NAME),
                _ => fields.push_value(UNKNOWN),
            }
        }
    }

    /// `$(< file)` is the file's text.
    fn run_substituted(&mut self, command: &Node) {
        match &command.kind {
            NodeKind::Command { assignments, words, redirects }
                if assignments.is_empty() && words.is_empty() =>
            {
                self.redirected(redirects, |shell| shell.execute(&["cat".to_owned()]));
            }
            _ => self.run(command),
        }
    }

    fn substitute(&mut self, fields: &mut Fields, step: impl FnOnce(&mut Self)) {
        let was_testing = std::mem::take(&mut self.is_testing);
        let printed = self.capture(|shell| shell.in_subshell(step)).text(&self.disk);
        self.is_testing = was_testing;
        self.push_value(fields, printed.trim_end_matches('\n'));
    }

    fn push_value(&self, fields: &mut Fields, value: &str) {
        let cost = if fields.splits() { value.len() * 64 } else { value.len() };
        let is_kept = (value.len() <= MAX_VALUE_BYTES || self.disk.budget.fall_short())
            && self.disk.budget.spend_copying(4 * cost);
        fields.push_value(if is_kept { value } else { UNKNOWN });
    }

    fn expand_literal(&mut self, text: &str, starts_word: bool, fields: &mut Fields) {
        let text = self.restored(text);
        let mut rest = if starts_word && fields.quote == Quote::None {
            self.expand_tilde(&text, fields)
        } else {
            &text
        };
        while let Some(at) = rest.find(['\'', '"', '\\', '`', HEREDOC_QUOTE]) {
            fields.push_literal(&rest[..at]);
            let (mark, after) = rest[at..].split_at(1);
            rest = after;
            match (mark, fields.quote) {
                ("'", Quote::None) => fields.open(Quote::Single),
                ("'", Quote::Single) => fields.quote = Quote::None,
                (_, Quote::Single) | ("'", _) => fields.push_literal(mark),
                ("\\", quote) => {
                    let (next, after) = rest.split_at(rest.ceil_char_boundary(1));
                    let escapes = quote == Quote::None || "$`\"\\\n".contains(next);
                    if escapes {
                        rest = after;
                    }
                    fields.push_quoted(if escapes { next.trim_matches('\n') } else { mark });
                }
                ("`", _) => {
                    let (source, after) = rest.split_once('`').unwrap_or((rest, ""));
                    rest = after;
                    self.substitute(fields, |shell| shell.run_source(source));
                }
                (_, _) if mark != "\"" && fields.is_heredoc => fields.push_quoted("\""),
                (_, Quote::None) => fields.open(Quote::Double),
                (_, Quote::Double) => fields.quote = Quote::None,
            }
        }
        fields.push_literal(rest);
    }

    /// Expands a leading `~`, and returns the rest of `text`. Bash does so in `of=~/file` too.
    fn expand_tilde<'t>(&self, text: &'t str, fields: &mut Fields) -> &'t str {
        let assigned = assigned_name(text).and_then(|_| text.find('='));
        let (lead, value) = text.split_at(assigned.map_or(0, |at| at + 1));
        let Some(named) = value.strip_prefix('~') else { return text };
        let (user, rest) = named.split_at(named.find('/').unwrap_or(named.len()));
        let dir = match user {
            _ if user.contains(['"', '\'', '\\']) => return text,
            "" => self.text_of("HOME"),
            "+" => self.text_of("PWD"),
            "-" => self.text_of("OLDPWD"),
            _ => self.text_of("HOME").filter(|_| user == self.env.user()),
        };
        fields.push_quoted(lead);
        fields.push_quoted(dir.as_deref().unwrap_or(holes::UNKNOWN));
        rest
    }
}
