//! Lists, pipelines, conditionals and loops.

use std::rc::Rc;

use rable::{CasePattern, ListItem, ListOperator, Node, NodeKind};

use super::Shell;
use super::budget::{MAX_NESTING, MAX_TURNS, PER_COMMAND};
use super::stream::Stream;
use super::words::pattern::Pattern;
use super::words::raw_text;
use super::zsh::NEXT_NAME;
use crate::effects::holes;

/// How a command ended. The order makes `min` work as "and", and `max` as "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Failed,
    Unknown,
    Ok,
}

impl From<Option<bool>> for Status {
    fn from(succeeded: Option<bool>) -> Self {
        succeeded.map_or(Self::Unknown, |yes| if yes { Self::Ok } else { Self::Failed })
    }
}

impl std::ops::Not for Status {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Failed => Self::Ok,
            Self::Unknown => Self::Unknown,
            Self::Ok => Self::Failed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    /// A jump out of this many loops.
    Break(usize),
    Continue(usize),
    Return,
    Exit,
}

/// Keeps the first [`MAX_TURNS`] of `values`, and adds one that stands for the rest.
pub fn turns(mut values: Vec<String>) -> Vec<String> {
    if values.len() > MAX_TURNS {
        let rest = holes::blur(&values.split_off(MAX_TURNS));
        values.push(rest);
    }
    values
}

impl Shell<'_> {
    pub(super) fn run(&mut self, node: &Node) {
        if self.jump.is_none() {
            self.nested(|shell| shell.run_kind(node));
        }
    }

    pub(super) fn nested(&mut self, step: impl FnOnce(&mut Self)) {
        let budget = &self.disk.budget;
        if (self.depth < 2 * MAX_NESTING || budget.fall_short()) && budget.spend(PER_COMMAND / 2) {
            self.depth += 1;
            step(self);
            self.depth -= 1;
        } else {
            self.lose_sight();
        }
    }

    fn run_kind(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Command { assignments, words, redirects } => {
                self.simple_command(assignments, words, redirects);
            }
            NodeKind::List { items } => self.list(items),
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands),
            NodeKind::Negation { pipeline } => {
                self.run_condition(pipeline);
                self.status = !self.status;
            }
            NodeKind::Time { pipeline, .. } => self.run(pipeline),
            NodeKind::Coproc { command, .. } => self.fork(command),
            NodeKind::Function { name, body } => {
                let size = node.span.end.saturating_sub(node.span.start);
                self.disk.budget.spend(size / 4 + self.scope.functions.len() / 4);
                Rc::make_mut(&mut self.scope.functions)
                    .insert(name[..].into(), Rc::new(*body.clone()));
            }
            NodeKind::If { redirects, .. }
            | NodeKind::While { redirects, .. }
            | NodeKind::Until { redirects, .. }
            | NodeKind::For { redirects, .. }
            | NodeKind::ForArith { redirects, .. }
            | NodeKind::Select { redirects, .. }
            | NodeKind::Case { redirects, .. }
            | NodeKind::Subshell { redirects, .. }
            | NodeKind::BraceGroup { redirects, .. }
            | NodeKind::ConditionalExpr { redirects, .. }
            | NodeKind::ArithmeticCommand { redirects, .. } => {
                self.redirected(redirects, |shell| shell.compound(&node.kind));
            }
            _ => {}
        }
    }

    fn compound(&mut self, kind: &NodeKind) {
        match kind {
            NodeKind::If { condition, then_body, else_body, .. } => {
                self.run_condition(condition);
                let otherwise = |shell: &mut Self| match else_body {
                    Some(body) => shell.run(body),
                    None => shell.status = Status::Ok,
                };
                self.branch(self.status, |shell| shell.run(then_body), otherwise);
            }
            NodeKind::While { condition, body, .. } => self.repeat(condition, Status::Ok, body),
            NodeKind::Until { condition, body, .. } => self.repeat(condition, Status::Failed, body),
            NodeKind::For { var, words, body, .. } => {
                let values = match words.as_deref().unwrap_or_default() {
                    // The parser puts this in, as text, where `in` is left out.
                    [only] if raw_text(only) == "\"$@\"" => {
                        self.scope.arguments.iter().skip(1).cloned().collect()
                    }
                    words => self.expand_words(words),
                };
                self.for_each(var, values, body);
            }
            NodeKind::Select { var, body, .. } => {
                self.for_each(var, vec![holes::UNKNOWN.into()], body);
            }
            NodeKind::ForArith { init, body, .. } => {
                let counter = init.split('=').next().unwrap_or_default().trim();
                self.for_each(counter, vec![holes::SOME_NAME.into()], body);
            }
            NodeKind::Case { word, patterns, .. } => {
                let subject = self.expand_to_text(word);
                self.case(&subject, patterns);
            }
            NodeKind::Subshell { body, .. } => {
                self.in_subshell(|shell| shell.as_process(|shell| shell.run(body)));
            }
            NodeKind::BraceGroup { body, .. } => self.run(body),
            NodeKind::ConditionalExpr { body, .. } => self.status = self.condition(body),
            NodeKind::ArithmeticCommand { expression, .. } => {
                let value = expression.as_deref().and_then(|sum| self.arithmetic(sum));
                self.status = value.map(|value| value != 0).into();
            }
            _ => {}
        }
    }

    fn run_condition(&mut self, node: &Node) {
        self.conditions += 1;
        self.run(node);
        self.conditions -= 1;
    }

    /// Runs a list. The parser nests it to the left, as deep as it is long, so this does not
    /// recurse.
    fn list(&mut self, items: &[ListItem]) {
        let mut levels = vec![items];
        while let Some([ListItem { command, operator }, ..]) = levels.last()
            && let NodeKind::List { items } = &command.kind
            && *operator != Some(ListOperator::Background)
        {
            levels.push(items);
        }
        let innermost = levels.len() - 1;
        // This gives the items in the order in which they run, each with the operator before it.
        let items = levels.into_iter().enumerate().rev().flat_map(|(level, items)| {
            // The first item of an outer level is the level inside it, which has been given
            // already.
            let first = usize::from(level < innermost);
            (first..items.len()).map(move |index| {
                let joined_by = index.checked_sub(1).and_then(|before| items[before].operator);
                (joined_by, &items[index])
            })
        });
        let mut items = items.peekable();
        while let Some((joined_by, item)) = items.next() {
            let is_tested = usize::from(matches!(
                items.peek(),
                Some((Some(ListOperator::And | ListOperator::Or), _))
            ));
            self.conditions += is_tested;
            self.list_item(joined_by, item);
            self.conditions -= is_tested;
        }
    }

    fn list_item(&mut self, joined_by: Option<ListOperator>, item: &ListItem) {
        let run = |shell: &mut Self| match item.operator {
            Some(ListOperator::Background) => shell.fork(&item.command),
            _ => shell.run(&item.command),
        };
        let on_failure = self.on_failure.take();
        match (joined_by, self.status) {
            _ if self.jump.is_some() => {}
            (Some(ListOperator::And), Status::Failed) | (Some(ListOperator::Or), Status::Ok) => {}
            // Whoever writes `make && cd out` expects to be in `out` afterwards.
            (Some(ListOperator::And), Status::Unknown) => {
                let before = self.scope.clone();
                run(self);
                if self.jump.take().is_some() {
                    self.scope = before;
                } else if self.status == Status::Ok {
                    self.on_failure = on_failure.or(Some(before));
                }
                self.status = self.status.min(Status::Unknown);
            }
            (Some(ListOperator::Or), Status::Unknown) => self.branch(
                Status::Unknown,
                |_| {},
                |shell| {
                    shell.scope = on_failure.unwrap_or_else(|| shell.scope.clone());
                    run(shell);
                },
            ),
            _ => run(self),
        }
    }

    /// Runs `yes` or `no`, as `test` says. If that is unknown it runs both, and merges their
    /// scopes.
    pub(super) fn branch(
        &mut self,
        test: Status,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        match test {
            _ if self.jump.is_some() => {}
            Status::Ok => yes(self),
            Status::Failed => no(self),
            Status::Unknown => {
                let before = self.scope.clone();
                let printed = std::mem::take(&mut self.output);
                yes(self);
                let scope_of_yes = std::mem::replace(&mut self.scope, before);
                let jump_of_yes = self.jump.take();
                no(self);
                self.disk.budget.spend(scope_of_yes.variables.len() / 4);
                // What follows is reached only through an arm that does not jump away.
                match (jump_of_yes, self.jump) {
                    (None, None) => self.scope.merge(&scope_of_yes),
                    (None, Some(_)) => {
                        self.scope = scope_of_yes;
                        self.jump = None;
                    }
                    (Some(_), _) => {}
                }
                let either = std::mem::replace(&mut self.output, printed);
                self.print(either.or_not());
                self.status = Status::Unknown;
            }
        }
    }

    fn fork(&mut self, node: &Node) {
        self.forks += 1;
        self.in_subshell(|shell| shell.run(node));
        self.forks -= 1;
    }

    fn pipeline(&mut self, commands: &[Node]) {
        let printed = std::mem::take(&mut self.output);
        let mut piped = self.input.clone();
        let outer_input = self.take_input();
        for (index, command) in commands.iter().enumerate() {
            self.input = piped;
            // In zsh the last command of a pipeline runs in the shell itself.
            if self.is_zsh() && index + 1 == commands.len() {
                self.run(command);
            } else {
                self.fork(command);
            }
            piped = std::mem::take(&mut self.output);
        }
        self.input = outer_input;
        self.output = printed;
        self.print(piped);
    }

    pub(super) fn capture(&mut self, step: impl FnOnce(&mut Self)) -> Stream {
        let printed = std::mem::take(&mut self.output);
        step(self);
        std::mem::replace(&mut self.output, printed)
    }

    /// Runs one turn. Returns whether the loop goes on.
    fn turn(&mut self, body: &Node) -> bool {
        self.run(body);
        let (goes_on, outer) = match self.jump {
            None | Some(Jump::Continue(..=1)) => (true, None),
            Some(Jump::Break(..=1)) => (false, None),
            Some(Jump::Break(loops)) => (false, Some(Jump::Break(loops - 1))),
            Some(Jump::Continue(loops)) => (false, Some(Jump::Continue(loops - 1))),
            other => (false, other),
        };
        self.jump = outer;
        goes_on
    }

    fn for_each(&mut self, names: &str, values: Vec<String>, body: &Node) {
        let mut values = turns(values).into_iter().peekable();
        while values.peek().is_some() {
            for name in names.split(NEXT_NAME) {
                self.set(name, &values.next().unwrap_or_default());
            }
            if !self.turn(body) {
                break;
            }
        }
    }

    fn repeat(&mut self, condition: &Node, goes_on: Status, body: &Node) {
        for _ in 0..=MAX_TURNS {
            let before = self.scope.variables.clone();
            self.run_condition(condition);
            if self.status == Status::Unknown {
                return self.branch(Status::Unknown, |shell| _ = shell.turn(body), |_| {});
            }
            // A turn that sets no variable would be followed by the same one.
            if self.status != goes_on
                || !self.turn(body)
                || Rc::ptr_eq(&before, &self.scope.variables)
            {
                self.status = Status::Unknown;
                return;
            }
        }
        self.disk.budget.fall_short();
    }

    fn case(&mut self, subject: &str, arms: &[CasePattern]) {
        for (index, arm) in arms.iter().enumerate() {
            let mut matches = Status::Failed;
            for word in &arm.patterns {
                matches = matches.max(
                    Pattern::new(&self.expand_to_pattern(word)).test(subject, &self.disk.budget),
                );
            }
            if matches != Status::Failed {
                let body = |shell: &mut Self| arm.body.iter().for_each(|body| shell.run(body));
                let rest = |shell: &mut Self| {
                    shell.nested(|shell| shell.case(subject, &arms[index + 1..]));
                };
                return self.branch(matches, body, rest);
            }
        }
    }
}
