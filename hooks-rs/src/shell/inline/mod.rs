//! Scripts that are part of the command, as in `python -c`. They are skimmed, not run: names are
//! followed from assignment to use, and a call that writes a path becomes the like shell command.

mod calls;
mod readers;
mod statements;
mod strings;

use std::collections::BTreeMap;

use super::budget::{MAX_NESTING, MAX_VALUE_BYTES};
use super::{Dialect, Shell};
use crate::effects::holes::{self, UNKNOWN};
use crate::language::{self, Kind, Language, Token};

const MAX_SCRIPT_BYTES: usize = 256 << 10;

#[derive(Clone, Debug)]
struct Value {
    /// The string or path that it holds.
    text: String,
    /// The last two names that led to it, such as `os.path`.
    name: String,
    items: Vec<String>,
    open_to: Option<Mode>,
}

/// What a file was opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Replace,
    Add,
}

impl Value {
    fn text(text: impl Into<String>) -> Self {
        let text = Some(text.into()).filter(|text| text.len() <= MAX_VALUE_BYTES / 4);
        Self {
            text: text.unwrap_or_else(|| UNKNOWN.to_owned()),
            name: String::new(),
            items: Vec::new(),
            open_to: None,
        }
    }

    fn unknown() -> Self {
        Self::text(UNKNOWN)
    }
}

struct Argument<'t> {
    keyword: Option<&'t str>,
    value: Value,
}

struct Script<'s, 'e, 't> {
    shell: &'s mut Shell<'e>,
    language: Language,
    tokens: &'t [Token<'t>],
    at: usize,
    depth: usize,
    names: BTreeMap<&'t str, Value>,
    functions: BTreeMap<&'t str, statements::Function<'t>>,
    arguments: &'t [&'t str],
    /// The file that was opened last, for the name that follows `as`.
    opened: Value,
}

impl Shell<'_> {
    pub(super) fn read_inline(&mut self, language: Language, script: &str, arguments: &[&str]) {
        let script = &script[..script.floor_char_boundary(MAX_SCRIPT_BYTES)];
        if !self.disk.budget.spend(script.len() / 16) {
            return;
        }
        let tokens = language::tokens(language, script);
        self.in_subshell(|shell| {
            // The commands that a script starts go to `sh`.
            shell.scope.dialect = Dialect::Bash;
            let mut script = Script {
                shell,
                language,
                tokens: &tokens,
                at: 0,
                depth: 0,
                names: BTreeMap::new(),
                functions: BTreeMap::new(),
                opened: Value::unknown(),
                arguments,
            };
            script.run(0..tokens.len());
        });
    }

    /// Finds the files that an awk script writes with `print ... > "file"`.
    pub(super) fn read_awk(&mut self, script: &str, variables: &[&str]) {
        if !script.contains('>') || !self.disk.budget.spend(script.len() / 16) {
            return;
        }
        let tokens = language::tokens(Language::Awk, script);
        let (mut is_printing, mut depth) = (false, 0_usize);
        for (index, token) in tokens.iter().enumerate() {
            match (token.kind, token.text, tokens.get(index + 1)) {
                (Kind::Name, "print" | "printf", _) => (is_printing, depth) = (true, 0),
                (Kind::Newline | Kind::Symbol, "\n" | ";" | "}", _) => is_printing = false,
                (Kind::Symbol, "(", _) => depth += 1,
                (Kind::Symbol, ")", _) => depth = depth.saturating_sub(1),
                (Kind::Symbol, ">" | ">>", Some(target)) if is_printing && depth == 0 => {
                    let goes_on = tokens
                        .get(index + 2)
                        .is_some_and(|next| !matches!(next.kind, Kind::Symbol | Kind::Newline));
                    let start = if matches!(target.kind, Kind::String { .. }) {
                        target.text
                    } else {
                        variables
                            .iter()
                            .find_map(|set| set.strip_prefix(target.text)?.strip_prefix('='))
                            .unwrap_or(UNKNOWN)
                    };
                    self.write(&format!("{start}{}", if goes_on { UNKNOWN } else { "" }));
                }
                _ => {}
            }
        }
    }
}

impl<'t> Script<'_, '_, 't> {
    fn peek(&self, ahead: usize) -> Option<&'t Token<'t>> {
        self.tokens.get(self.at + ahead)
    }

    fn sees(&self, ahead: usize, texts: &[&str]) -> bool {
        self.peek(ahead).is_some_and(|token| texts.iter().any(|text| token.is(text)))
    }

    fn take(&mut self, texts: &[&str]) -> bool {
        let found = self.sees(0, texts);
        self.at += usize::from(found);
        found
    }

    fn take_name(&mut self) -> Option<&'t str> {
        let name = self.peek(0).filter(|token| token.kind == Kind::Name)?;
        self.at += 1;
        Some(name.text)
    }

    /// Reads an expression. It is unknown if it only starts something longer, such as a condition.
    fn whole_expression(&mut self) -> Value {
        let value = self.expression();
        let is_whole = self.peek(0).is_none_or(|next| next.kind == Kind::Newline)
            || self.sees(0, &[";", ",", ")", "]", "}", "or", "do"]);
        if is_whole { value } else { Value::unknown() }
    }

    /// Reads an expression, and always takes at least one token.
    fn expression(&mut self) -> Value {
        if self.depth > MAX_NESTING || !self.shell.disk.budget.spend(1) {
            self.at += 1;
            return Value::unknown();
        }
        self.depth += 1;
        let mut value = self.term();
        let joiners: &[&str] =
            if self.language == Language::Perl { &["."] } else { &["+", "/", "%"] };
        while let Some(joiner) = self.peek(0).filter(|_| self.sees(0, joiners)) {
            self.at += 1;
            let right = self.term().text;
            value = Value::text(match joiner.text {
                _ if value.text.len() > 4096
                    || !self.shell.disk.budget.spend(1 + right.len() / 512) =>
                {
                    UNKNOWN.to_owned()
                }
                "/" => holes::join(&value.text, &right),
                "%" => value.text.split('%').next().unwrap_or_default().to_owned() + UNKNOWN,
                _ => value.text + &right,
            });
        }
        self.depth -= 1;
        value
    }

    fn term(&mut self) -> Value {
        let Some(token) = self.peek(0) else { return Value::unknown() };
        self.at += 1;
        let mut value = match token.kind {
            Kind::String { interpolates, .. } => Value::text(self.string(token.text, interpolates)),
            Kind::Name
                if ["new", "await", "my"].contains(&token.text)
                    && self.peek(0).is_some_and(|next| next.kind == Kind::Name) =>
            {
                return self.expression();
            }
            Kind::Name => self.lookup(token.text),
            Kind::Literal => Value::text(token.text),
            Kind::Symbol if ["(", "["].contains(&token.text) => {
                let items: Vec<_> =
                    self.arguments().into_iter().map(|item| item.value.text).collect();
                let only = items.first().filter(|_| items.len() == 1 && token.text == "(");
                let text = only.map_or(UNKNOWN, String::as_str).to_owned();
                Value { items, ..Value::text(text) }
            }
            _ => return Value::unknown(),
        };
        while self.shell.disk.budget.spend(1) {
            let accessors: &[&str] =
                if self.language == Language::Perl { &["::", "->"] } else { &[".", "?.", "::"] };
            value = if self.sees(0, accessors)
                && self.peek(1).is_some_and(|next| next.kind == Kind::Name)
            {
                self.at += 1;
                let member = self.take_name().unwrap_or_default();
                self.member(&value, member)
            } else if self.sees(0, &["["]) || value.name == "$ENV" && self.sees(0, &["{"]) {
                self.at += 1;
                let bare =
                    self.peek(0).filter(|token| token.kind == Kind::Name && value.name == "$ENV");
                let key = self.arguments().pop().map(|key| key.value.text);
                let is_environment = || value.name.to_lowercase().contains("env");
                if let Some(key) = &key
                    && self.sees(0, &["="])
                    && is_environment()
                {
                    self.shell.set(key, UNKNOWN);
                }
                let key = bare.map_or(key.as_deref().unwrap_or(UNKNOWN), |token| token.text);
                self.index(&value.name, key)
            } else if self.take(&["("]) {
                let arguments = self.arguments();
                self.call(&value, &arguments)
            } else if self.starts_bare_arguments(&value) {
                let mut arguments = vec![Argument { keyword: None, value: self.expression() }];
                while self.take(&[","]) {
                    arguments.push(Argument { keyword: None, value: self.expression() });
                }
                self.call(&value, &arguments)
            } else {
                break;
            };
        }
        value
    }

    /// Ruby and Perl need no brackets around a call's arguments.
    fn starts_bare_arguments(&self, callee: &Value) -> bool {
        matches!(self.language, Language::Ruby | Language::Perl)
            && calls::writes(self.language, &callee.name)
            && self
                .peek(0)
                .is_some_and(|next| matches!(next.kind, Kind::Name | Kind::String { .. }))
    }

    fn lookup(&self, name: &str) -> Value {
        let known = self.names.get(name).filter(|known| {
            self.shell.disk.budget.spend(known.items.len() + known.text.len() / 64)
        });
        let value = known.cloned().unwrap_or_else(Value::unknown);
        Value { name: name.to_owned(), ..value }
    }

    /// Reads a call's arguments, up to and including the closing bracket.
    fn arguments(&mut self) -> Vec<Argument<'t>> {
        let mut arguments = Vec::new();
        let mut braces = 0_usize;
        let mut is_first = true;
        while let Some(token) = self.peek(0).filter(|_| self.shell.disk.budget.spend(1)) {
            if braces > 0 && self.take(&["}"]) {
                braces -= 1;
            } else if self.take(&[")", "]", "}"]) {
                break;
            } else if self.take(&["{"]) {
                braces += 1;
                is_first = false;
            } else if self.take(&[","]) {
                is_first = true;
            } else if token.kind == Kind::Newline {
                self.at += 1;
            } else if token.kind == Kind::Name
                && self.sees(1, &["=", ":"])
                && (is_first || self.sees(1, &[":"]))
            {
                self.at += 2;
                let value = self.whole_expression();
                arguments.push(Argument { keyword: Some(token.text), value });
                is_first = false;
            } else if std::mem::take(&mut is_first) && braces == 0 && !self.sees(1, &["=>"]) {
                arguments.push(Argument { keyword: None, value: self.whole_expression() });
            } else {
                self.statement();
            }
        }
        if self.sees(0, &["=>"]) {
            // These were the parameters of an arrow function, which hide the names outside it.
            let parameters = self.tokens[..self.at].iter().rev().take(16);
            for token in parameters.take_while(|token| !token.is("(")) {
                self.names.remove(token.text);
            }
        }
        arguments
    }
}
