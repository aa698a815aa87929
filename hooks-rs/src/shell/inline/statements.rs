//! Assignments, loops and functions in an inline script.

use std::ops::Range;

use super::{Argument, Script, Value};
use crate::effects::holes;
use crate::language::{Kind, Language, Token};
use crate::shell::budget::MAX_NESTING;
use crate::shell::flow::turns;

/// How many names are read in one assignment, loop or signature.
const MAX_NAMES: usize = 32;

#[derive(Clone)]
pub struct Function<'t> {
    parameters: Vec<&'t str>,
    body: Range<usize>,
}

impl<'t> Script<'_, '_, 't> {
    pub(super) fn run(&mut self, tokens: Range<usize>) {
        if self.depth > MAX_NESTING {
            return;
        }
        let resume = std::mem::replace(&mut self.at, tokens.start);
        self.depth += 1;
        while self.at < tokens.end && self.shell.disk.budget.spend(1) {
            self.statement();
        }
        self.at = resume;
        self.depth -= 1;
    }

    pub(super) fn statement(&mut self) {
        let start = self.at;
        self.take(&["my", "our", "const", "let", "var"]);
        if self.take(&["as"]) {
            let name = self.take_name();
            let opened = std::mem::replace(&mut self.opened, Value::unknown());
            self.names.extend(name.map(|name| (name, opened)));
        } else if self.take(&["def", "function"]) {
            self.define(start);
        } else if self.take(&["lambda", "|"]) || self.sees(1, &["=>"]) {
            for name in self.take_names() {
                self.names.remove(name);
            }
        } else if self.take(&["for", "foreach"]) {
            self.repeat(start);
        } else if let Some(dead) = self.dead_branch(start) {
            self.at = dead.end;
        } else if !self.assign() {
            self.expression();
        }
    }

    /// Finds the block of `if not DRY_RUN:` and its like, where the flag says that it is skipped.
    fn dead_branch(&self, start: usize) -> Option<Range<usize>> {
        let negations = usize::from(self.sees(1, &["not"]));
        if !self.sees(0, &["if"]) || !self.sees(2 + negations, &[":"]) {
            return None;
        }
        let flag = self.names.get(self.peek(1 + negations)?.text)?;
        (flag.name == ["False", "True"][negations]).then(|| self.block(start, self.at + 1))?
    }

    /// Takes names that have commas and brackets between them.
    fn take_names(&mut self) -> Vec<&'t str> {
        let mut names = Vec::new();
        while names.len() < MAX_NAMES {
            self.take(&["(", "["]);
            self.take(&["const", "let", "var", "my"]);
            names.extend(self.take_name());
            self.take(&[")", "]"]);
            if !self.take(&[","]) {
                break;
            }
        }
        names
    }

    fn assign(&mut self) -> bool {
        let start = self.at;
        let names = self.take_names();
        // This passes over a type, as in `out: Path = ...`.
        self.at += if self.sees(0, &[":"]) && self.sees(2, &["="]) { 2 } else { 0 };
        let joins = self.sees(0, &["/"]) && self.sees(1, &["="]);
        self.at += usize::from(joins);
        let appends = self.sees(0, &["+=", ".="]);
        if names.is_empty() || !self.take(&["=", "+=", ".="]) {
            self.at = start;
            return false;
        }
        let mut values = vec![self.whole_expression()];
        while names.len() > 1 && self.take(&[","]) {
            values.push(self.whole_expression());
        }
        if let ([name], [value]) = (&names[..], &mut values[..])
            && (joins || appends)
        {
            let old = self.lookup(name).text;
            *value =
                Value::text(if joins { holes::join(&old, &value.text) } else { old + &value.text });
        }
        if names.len() > 1 && values.len() == 1 {
            values = values.remove(0).items.into_iter().map(Value::text).collect();
        }
        values.resize(names.len(), Value::unknown());
        self.names.extend(names.into_iter().zip(values));
        true
    }

    /// Finds the tokens of the block that belongs to the statement at `start`, if they can be told.
    fn block(&self, start: usize, from: usize) -> Option<Range<usize>> {
        let rest = self.tokens.get(from..)?.iter().zip(from..);
        let mut rest = rest.take_while(|_| self.shell.disk.budget.spend_copying(0));
        if self.language == Language::Python {
            let indent = |at: usize| {
                self.tokens[at].start
                    - at.checked_sub(1).map_or(0, |before| self.tokens[before].start + 1)
            };
            let opens_line = |at: usize| at == 0 || self.tokens[at - 1].kind == Kind::Newline;
            let own = opens_line(start).then(|| indent(start))?;
            let ends = |(token, at): &(&Token, usize)| {
                opens_line(*at)
                    && !matches!(token.kind, Kind::Newline | Kind::Symbol)
                    && indent(*at) <= own
            };
            return Some(from..rest.find(ends).map_or(self.tokens.len(), |(_, at)| at));
        }
        let (_, open) = rest
            .find(|(token, _)| token.is("{") || token.is(";") || token.kind == Kind::Newline)
            .filter(|(token, _)| token.is("{"))?;
        let mut depth = 1;
        let (_, close) = rest.find(|(token, _)| {
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            depth == 0
        })?;
        Some(open + 1..close)
    }

    fn repeat(&mut self, start: usize) {
        let names = self.take_names();
        let items = if self.take(&["in", "of"]) { self.expression().items } else { Vec::new() };
        let items = if names.len() == 1 && !items.is_empty() {
            turns(items)
        } else {
            vec![holes::UNKNOWN.to_owned()]
        };
        let block = self.block(start, self.at);
        // A loop that may skip some of its items cannot be said to write any one of them.
        let skips = |token: &Token| ["continue", "break"].iter().any(|word| token.is(word));
        let takes_each = block.clone().is_some_and(|block| !self.tokens[block].iter().any(skips));
        for item in if takes_each { items } else { vec![holes::blur(&items)] } {
            self.names.extend(names.iter().map(|name| (*name, Value::text(&*item))));
            self.run(block.clone().unwrap_or_default());
        }
        self.at = block.map_or(self.at, |block| block.end);
    }

    /// The body is read once here, since it may be called in ways that are not seen.
    fn define(&mut self, start: usize) {
        let name = self.take_name();
        let mut parameters = Vec::new();
        if self.take(&["("]) {
            while let Some(token) = self.peek(0).filter(|token| !token.is(")")) {
                let opens = ["(", ","].iter().any(|mark| self.tokens[self.at - 1].is(mark))
                    || self.tokens[self.at - 1].kind == Kind::Newline;
                parameters.extend((opens && token.kind == Kind::Name).then_some(token.text));
                self.at += 1;
            }
        }
        let Some(body) = self.block(start, self.at) else {
            return parameters.iter().for_each(|name| _ = self.names.remove(name));
        };
        self.at = body.end;
        let function = Function { parameters, body };
        self.enter(&function, &[]);
        self.functions.extend(name.map(|name| (name, function)));
    }

    pub(super) fn enter(&mut self, function: &Function<'t>, arguments: &[Argument]) {
        let cost = 8 + 4 * self.names.len() + function.parameters.len() * arguments.len();
        if !self.shell.disk.budget.spend(cost) {
            return;
        }
        let (outer, cwd) = (self.names.clone(), self.shell.scope.cwd.clone());
        for (position, name) in function.parameters.iter().enumerate() {
            let named = arguments.iter().find(|argument| argument.keyword == Some(name));
            let given =
                named.or(arguments.get(position).filter(|argument| argument.keyword.is_none()));
            let value = given.map_or_else(Value::unknown, |argument| argument.value.clone());
            self.names.insert(name, value);
        }
        self.run(function.body.clone());
        self.names = outer;
        if self.shell.scope.cwd != cwd {
            holes::UNKNOWN.clone_into(&mut self.shell.scope.cwd);
        }
    }
}
