//! A simple command: its assignments, its redirects, and what its name calls.

use rable::{Node, NodeKind};

use super::flow::{Jump, Status};
use super::scope::{CWD, Value};
use super::stream::Stream;
use super::words::raw_text;
use super::{FunctionCall, Shell};
use crate::effects::{Change, Hazard, holes};

/// The builtins whose arguments are assignments.
const DECLARING: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

/// Gives the name that `word` assigns to, if it is an assignment.
pub fn assigned_name(word: &str) -> Option<&str> {
    let target = word.split_once('=')?.0.trim_end_matches('+');
    let name = target.split('[').next()?;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_name && name.starts_with(|first: char| !first.is_ascii_digit())).then_some(name)
}

/// Gives the name that is marked as an array for as long as `name` is one with keys.
fn table_mark(name: &str) -> String {
    format!("{name}[keys]")
}

struct Sink {
    path: String,
    appends: bool,
}

impl Shell<'_> {
    pub(super) fn simple_command(
        &mut self,
        assignments: &[Node],
        words: &[Node],
        redirects: &[Node],
    ) {
        let is_used = |name: &str| {
            let mentions = |node: &Node| {
                let word = match &node.kind {
                    NodeKind::Redirect { target, .. } => raw_text(target),
                    _ => raw_text(node),
                };
                let expanded = word.split_once('$').unwrap_or_default().1;
                expanded.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == name)
            };
            name == CWD || [assignments, words, redirects].into_iter().flatten().any(mentions)
        };
        // A command that uses a variable with several possible values is read once for each.
        let undecided = self.scope.choices.keys().find(|name| is_used(name)).cloned();
        if let Some((name, choices)) =
            undecided.and_then(|name| self.scope.choices.remove_entry(&name))
        {
            return self.with_each(&name, &choices, &|shell| {
                shell.simple_command(assignments, words, redirects);
            });
        }
        if let [builtin, rest @ ..] = words
            && DECLARING.contains(&raw_text(builtin))
        {
            return self.redirected(redirects, |shell| shell.declare(raw_text(builtin), rest));
        }
        self.status = Status::Ok;
        let mut command = Vec::new();
        if words.first().is_some_and(|name| ["[", "test"].contains(&raw_text(name))) {
            self.testing(|shell| command = shell.expand_words(words));
        } else if self.is_zsh() && words.first().is_some_and(|name| raw_text(name) == "noglob") {
            let before = std::mem::replace(&mut self.scope.glob_options.noglob, true);
            command = self.expand_words(&words[1..]);
            self.scope.glob_options.noglob = before;
        } else {
            command = self.expand_words(words);
        }
        // Assignments before a command hold for that command alone, and are exported to it.
        let hidden: Vec<_> = assignments.iter().filter_map(|word| self.assign(word)).collect();
        if !command.is_empty() {
            for (name, _) in &hidden {
                self.export(name);
            }
        }
        self.redirected(redirects, |shell| shell.call(&command));
        if self.status == Status::Failed && self.scope.exits_on_error && self.conditions == 0 {
            self.jump = self.jump.or(Some(Jump::Exit));
        }
        if !command.is_empty() {
            self.restore(hidden);
        }
    }

    fn restore(&mut self, hidden: Vec<(String, Option<Value>)>) {
        for (name, value) in hidden.into_iter().rev() {
            self.store(&name, value);
        }
    }

    /// Carries out an assignment. Returns the variable's name and its earlier value.
    fn assign(&mut self, word: &Node) -> Option<(String, Option<Value>)> {
        let raw = raw_text(word);
        let name = assigned_name(raw)?;
        let (target, right) = raw.split_once('=')?;
        let earlier = || self.variable(name).filter(|_| target.ends_with('+'));
        let mut elements = earlier().map(|value| value.to_vec()).unwrap_or_default();
        if target.contains('[') {
            self.expand_to_text(word);
            elements = vec![holes::UNKNOWN.to_owned()];
        } else if let Some(list) = right.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            self.mark_array(name, true);
            for item in self.items_of(name, list) {
                let keyed = item.strip_prefix('[').and_then(|rest| rest.split_once("]="));
                if let Some((key, value)) = keyed {
                    self.set(&format!("{name}[{key}]"), value);
                }
                elements.push(keyed.map_or(&*item, |(_, value)| value).to_owned());
            }
        } else if target.ends_with('+') && self.is_zsh() && self.is_array(name) {
            elements.push(self.expand_to_text(word).split_once('=')?.1.to_owned());
        } else {
            let text = self.expand_to_text(word);
            self.mark_array(name, false);
            elements = vec![elements.concat() + text.split_once('=')?.1];
        }
        self.disk.budget.spend_copying(elements.iter().map(|text| text.len() + 64).sum());
        Some((name.to_owned(), self.store(name, Some(elements.into()))))
    }

    /// Expands the list that is assigned to `name`. In zsh a table's keys and values may take
    /// turns.
    fn items_of(&mut self, name: &str, list: &str) -> Vec<String> {
        let items = self.expand_list(list);
        if !self.is_array(&table_mark(name)) || list.trim_start().starts_with('[') {
            return items;
        }
        items.chunks_exact(2).map(|pair| format!("[{}]={}", pair[0], pair[1])).collect()
    }

    fn declare(&mut self, builtin: &str, words: &[Node]) {
        let is_local = matches!(builtin, "local" | "declare" | "typeset") && !self.calls.is_empty();
        let flags: String = words.iter().filter_map(|it| raw_text(it).strip_prefix('-')).collect();
        let has_flag = |letter| flags.contains(letter);
        for word in words.iter().filter(|word| !raw_text(word).starts_with('-')) {
            let name = raw_text(word).split('=').next().unwrap_or_default();
            if builtin == "export" || has_flag('x') {
                self.export(name);
            }
            if has_flag('a') || has_flag('A') {
                self.mark_array(name, true);
                self.mark_array(&table_mark(name), has_flag('A'));
            }
            let hidden = self.assign(word).or_else(|| {
                let text = self.expand_to_text(word);
                let (name, value) = match text.split_once('=') {
                    Some((name, value)) => (name, Value::from([value.to_owned()])),
                    None if is_local => (text.as_str(), Value::default()),
                    None => {
                        self.scope.has_sourced |= !holes::is_known(&text);
                        return None;
                    }
                };
                Some((name.to_owned(), self.store(name, Some(value))))
            });
            if let Some(call) = self.calls.last_mut().filter(|_| is_local) {
                call.hidden.extend(hidden);
            }
        }
        self.status = Status::Ok;
    }

    fn call(&mut self, command: &[String]) {
        let Some(name) = command.first() else { return };
        let Some(body) = self.scope.functions.get(name.as_str()).cloned() else {
            return self.execute(command);
        };
        if let Some(running) = self.calls.iter().find(|call| call.name == *name) {
            if self.forks > running.forks && command.len() == 1 {
                self.effects.hazards.push(Hazard::ForkBomb);
            }
            return self.lose_sight();
        }
        let arguments = std::mem::replace(&mut self.scope.arguments, command.into());
        self.calls.push(FunctionCall { name: name.clone(), forks: self.forks, hidden: Vec::new() });
        self.run(&body);
        self.jump.take_if(|jump| *jump == Jump::Return);
        let hidden = self.calls.pop().map(|call| call.hidden);
        self.restore(hidden.unwrap_or_default());
        self.scope.arguments = arguments;
    }

    /// Runs a builtin or a program, but never a function.
    pub(super) fn execute(&mut self, command: &[String]) {
        let Some((name, args)) = command.split_first() else { return };
        self.nested(|shell| {
            if !shell.builtin(name, args) {
                shell.program(name, args);
            }
        });
    }

    pub(super) fn redirected(&mut self, redirects: &[Node], step: impl FnOnce(&mut Self)) {
        let mut input = None;
        let mut sinks: Vec<Sink> = Vec::new();
        // Standard output may be sent elsewhere without a sink, as with `>&2`.
        let mut is_diverted = false;
        for redirect in redirects {
            match &redirect.kind {
                NodeKind::HereDoc { content, quoted, .. } => {
                    let body = self.restored(content);
                    input =
                        Some(if *quoted { body.into() } else { self.expand_heredoc(&body).into() });
                }
                NodeKind::Redirect { op, target, .. } if op == "<<<" => {
                    input = Some((self.expand_to_text(target) + "\n").into());
                }
                NodeKind::Redirect { op, target, fd, varfd } => {
                    let fields = self.expand_words(std::slice::from_ref(target));
                    let path = holes::blur(&fields);
                    let is_stdout = matches!(fd, -1 | 1) && varfd.is_none() && !op.starts_with('<');
                    let is_descriptor = op.contains(">&")
                        && !path.contains(['/', '.'])
                        && path.bytes().all(|byte| !byte.is_ascii_alphabetic());
                    let opened = Sink {
                        path: self.absolute(&path),
                        appends: op.ends_with(">>") || op == "<>",
                    };
                    is_diverted |= is_stdout;
                    match op.as_str() {
                        "<" => input = Some(self.disk.open(&opened.path)),
                        _ if op == "<&" || is_descriptor || path.is_empty() => {}
                        // In zsh the output goes to every file that is named.
                        _ if is_stdout && self.is_zsh() => sinks.extend(
                            fields.iter().map(|path| Sink { path: self.absolute(path), ..opened }),
                        ),
                        _ if is_stdout => {
                            // Of several files, all but the last are only opened.
                            for replaced in std::mem::replace(&mut sinks, vec![opened]) {
                                self.fill(&replaced, &Stream::default());
                            }
                        }
                        _ => self.fill(&opened, &holes::UNKNOWN.into()),
                    }
                }
                _ => {}
            }
        }
        let outer_input = input.map(|input| std::mem::replace(&mut self.input, input));
        if is_diverted {
            let printed = self.capture(step);
            for sink in sinks {
                self.fill(&sink, &printed);
            }
        } else {
            step(self);
        }
        if let Some(input) = outer_input {
            self.input = input;
        }
    }

    fn fill(&mut self, sink: &Sink, text: &Stream) {
        self.pour(&sink.path, text, sink.appends);
    }

    /// Sends `text` to a file, as a redirect or `tee` does.
    pub(super) fn pour(&mut self, path: &str, text: &Stream, appends: bool) {
        if syntaur_core::sys::paths::is_stream(path.as_ref()) {
            return;
        }
        let mut whole =
            if appends { self.disk.open_or_empty(&self.absolute(path)) } else { Stream::default() };
        whole.append(text.clone());
        let change = if appends {
            Change::Append(text.spelled(&self.disk).into())
        } else {
            text.as_change(&self.disk)
        };
        self.write_text(path, change, whole);
    }
}
