//! `test`, `[[ ]]` and arithmetic, as far as they can be decided beforehand.

use rable::{Node, NodeKind};

use super::Shell;
use super::disk::{Entry, Kind};
use super::flow::Status;
use super::words::pattern::Pattern;
use super::words::raw_text;
use crate::effects::{holes, sed};

impl Shell<'_> {
    pub(super) fn test(&self, args: &[String]) -> Status {
        match args {
            [] => Status::Failed,
            [text] => self.unary("-n", text),
            [not, rest @ ..] if not == "!" && rest.len() <= 3 => !self.test(rest),
            [op, operand] => self.unary(op, operand),
            [left, op, right] if op != "-a" && op != "-o" => compare(left, op, right),
            _ if args.len() > 64 => Status::Unknown,
            _ if args.iter().any(|arg| arg == "-o") => args
                .split(|arg| arg == "-o")
                .map(|part| self.test(part))
                .fold(Status::Failed, Ord::max),
            _ if args.iter().any(|arg| arg == "-a") => {
                args.split(|arg| arg == "-a").map(|part| self.test(part)).fold(Status::Ok, Ord::min)
            }
            _ => Status::Unknown,
        }
    }

    pub(super) fn condition(&mut self, node: &Node) -> Status {
        let mut status = Status::Unknown;
        self.testing(|shell| shell.nested(|shell| status = shell.decide(node)));
        status
    }

    /// Runs `step` as part of a test. A test of a variable asks whether it is set, so there one
    /// that nothing here sets is empty, not unknown.
    pub(super) fn testing(&mut self, step: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_testing, true);
        step(self);
        self.is_testing = outer;
    }

    fn decide(&mut self, node: &Node) -> Status {
        match &node.kind {
            NodeKind::CondAnd { left, right } => self.condition(left).min(self.condition(right)),
            NodeKind::CondOr { left, right } => self.condition(left).max(self.condition(right)),
            NodeKind::CondNot { operand } => !self.condition(operand),
            NodeKind::CondParen { inner } => self.condition(inner),
            NodeKind::UnaryTest { op, operand } => {
                let operand = self.expand_to_text(operand);
                self.unary(op, &operand)
            }
            NodeKind::BinaryTest { op, left, right } => {
                let left = self.expand_to_text(left);
                if op == "=~" {
                    let is_decidable = holes::is_known(&left)
                        && !raw_text(right).contains(['$', '"', '\''])
                        && self.disk.budget.spend(64 + left.len());
                    let regex =
                        is_decidable.then(|| sed::regex(raw_text(right), true, false)).flatten();
                    return regex.map(|regex| regex.is_match(&left)).into();
                }
                if !matches!(op.as_str(), "=" | "==" | "!=") {
                    return compare(&left, op, &self.expand_to_text(right));
                }
                let matches =
                    Pattern::new(&self.expand_to_pattern(right)).test(&left, &self.disk.budget);
                if op == "!=" { !matches } else { matches }
            }
            _ => Status::Unknown,
        }
    }

    fn unary(&self, op: &str, operand: &str) -> Status {
        let is_filled = || {
            let is_certain =
                holes::is_known(operand) || !operand.trim_matches(holes::ALL).is_empty();
            is_certain.then_some(!operand.is_empty())
        };
        // What has run unseen is far likelier to have made a file than to have removed one.
        let kind = || match self.kind(operand) {
            _ if operand.is_empty() => Some(Kind::Missing),
            Some(Kind::Missing) if self.disk.is_disturbed => None,
            kind => kind,
        };
        Status::from(match op {
            "-n" => is_filled(),
            "-z" => is_filled().map(|filled| !filled),
            "-e" => kind().map(|kind| kind != Kind::Missing),
            "-f" => kind().map(|kind| kind == Kind::File),
            "-d" => kind().map(|kind| kind == Kind::Dir),
            "-L" | "-h" => {
                kind().and(self.locate(operand)).map(|path| self.disk.kind_at(&path) == Kind::Link)
            }
            "-s" | "-r" | "-w" | "-x" if kind() == Some(Kind::Missing) => Some(false),
            "-r" => kind().map(|_| true),
            "-s" | "-x" => kind().and_then(|_| self.test_real_file(op, operand)),
            _ => None,
        })
    }

    /// Decides `-s` or `-x` from the real disk. A "no" counts only while the command has changed
    /// nothing.
    fn test_real_file(&self, op: &str, path: &str) -> Option<bool> {
        let resolved = self.disk.resolve(&self.absolute(path))?;
        let Entry::Copy(real) = self.disk.entry(&resolved) else { return None };
        let found = real.metadata().ok()?;
        let holds = if op == "-s" {
            found.len() > 0
        } else {
            syntaur_core::sys::platform::is_executable(&found)
        };
        let is_untouched = self.effects.files.is_empty() && !self.disk.is_disturbed;
        (holds || is_untouched).then_some(holds)
    }

    /// Works out an expression within the limit on depth. The parser limits how deep an expression
    /// nests, but not how long a sum is.
    pub(super) fn arithmetic(&mut self, node: &Node) -> Option<i64> {
        let mut value = None;
        self.nested(|shell| value = shell.calculate(node));
        value
    }

    fn calculate(&mut self, node: &Node) -> Option<i64> {
        match &node.kind {
            NodeKind::ArithNumber { value } => value.parse().ok(),
            NodeKind::ArithVar { name }
            | NodeKind::ParamExpansion { param: name, op: None, .. } => {
                self.text_of(name.trim_start_matches('$'))?.parse().ok()
            }
            NodeKind::ArithBinaryOp { op, left, right } => {
                let (left, right) = (self.arithmetic(left), self.arithmetic(right));
                apply(left?, op, right?)
            }
            NodeKind::ArithUnaryOp { op, operand } if op == "!" => {
                Some((self.arithmetic(operand)? == 0).into())
            }
            NodeKind::ArithAssign { op, target, value } => {
                let value = self.arithmetic(value);
                self.update(target, op.trim_end_matches('='), value)
            }
            NodeKind::ArithPreIncr { operand } => self.update(operand, "+", Some(1)),
            NodeKind::ArithPreDecr { operand } => self.update(operand, "-", Some(1)),
            NodeKind::ArithPostIncr { operand } => {
                self.update(operand, "+", Some(1))?.checked_sub(1)
            }
            NodeKind::ArithPostDecr { operand } => {
                self.update(operand, "-", Some(1))?.checked_add(1)
            }
            _ => None,
        }
    }

    fn update(&mut self, target: &Node, op: &str, by: Option<i64>) -> Option<i64> {
        let NodeKind::ArithVar { name } = &target.kind else { return None };
        let value = by.and_then(|by| {
            if op.is_empty() { Some(by) } else { apply(self.calculate(target)?, op, by) }
        });
        self.set(name, &value.map_or(holes::SOME_NAME.to_owned(), |value| value.to_string()));
        value
    }
}

fn compare(left: &str, op: &str, right: &str) -> Status {
    let is_known = holes::is_known(left) && holes::is_known(right);
    Status::from(match op {
        "=" | "==" => is_known.then_some(left == right),
        "!=" => is_known.then_some(left != right),
        _ if op.starts_with('-') => {
            let numbers = left.parse().ok().zip(right.parse().ok());
            numbers.and_then(|(left, right)| apply(left, op, right)).map(|result| result != 0)
        }
        _ => None,
    })
}

fn apply(left: i64, op: &str, right: i64) -> Option<i64> {
    match op {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "&&" => Some((left != 0 && right != 0).into()),
        "||" => Some((left != 0 || right != 0).into()),
        "==" | "-eq" => Some((left == right).into()),
        "!=" | "-ne" => Some((left != right).into()),
        "<" | "-lt" => Some((left < right).into()),
        "<=" | "-le" => Some((left <= right).into()),
        ">" | "-gt" => Some((left > right).into()),
        ">=" | "-ge" => Some((left >= right).into()),
        _ => None,
    }
}
