//! Reading the tests and actions of a `find` command.

use std::iter::Peekable;

use crate::effects::sed;
use crate::shell::budget::MAX_NESTING;
use crate::shell::disk::Kind;
use crate::shell::flow::Status;
use crate::shell::words::pattern::Pattern;

/// Tests that take a value, and that cannot be decided here.
const VALUED: &str = "-mtime -mmin -atime -amin -ctime -cmin -anewer -cnewer -size \
    -perm -user -group -uid -gid -iregex -regextype -links -inum -samefile -lname -xtype -fstype \
    -ilname -used -Btime -Bmin -Bnewer -mnewer -flags -xattrname";

pub enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Matches {
        pattern: Pattern,
        is_whole_path: bool,
        ignores_case: bool,
    },
    Regex(regex_lite::Regex),
    Is(Kind),
    Prune,
    /// The action with this index, and what it yields as a test.
    Act(usize, Status),
    Fixed(Status),
}

#[derive(Clone, PartialEq)]
pub enum Action {
    Print,
    PrintOther,
    Delete,
    Save(String),
    Run { command: Vec<String>, is_batch: bool, is_in_dir: bool },
}

#[derive(Default)]
pub struct Reader {
    pub actions: Vec<Action>,
    pub min_depth: usize,
    pub max_depth: Option<usize>,
    /// Whether any test spares files by more than their kind.
    pub is_selective: bool,
    regexes: usize,
}

type Args<'a> = Peekable<std::slice::Iter<'a, String>>;

impl Reader {
    pub fn alternatives(&mut self, args: &mut Args, depth: usize) -> Test {
        let (mut any, mut all, mut negated) = (Vec::new(), Vec::new(), false);
        while let Some(arg) = args.next().filter(|arg| *arg != ")") {
            let test = match arg.as_str() {
                "-o" | "-or" => {
                    any.push(Test::All(std::mem::take(&mut all)));
                    continue;
                }
                "!" | "-not" => {
                    negated = !negated;
                    continue;
                }
                "(" if depth < MAX_NESTING => self.alternatives(args, depth + 1),
                _ => self.primary(arg, args),
            };
            all.push(if std::mem::take(&mut negated) { Test::Not(test.into()) } else { test });
        }
        any.push(Test::All(all));
        Test::Any(any)
    }

    fn primary(&mut self, arg: &str, args: &mut Args) -> Test {
        let mut value = || args.next().cloned().unwrap_or_default();
        let action = match arg {
            "-print" | "-print0" => Action::Print,
            "-ls" => Action::PrintOther,
            "-printf" => {
                if value().starts_with("%p\\") {
                    Action::Print
                } else {
                    Action::PrintOther
                }
            }
            "-delete" => Action::Delete,
            "-fprint" | "-fprint0" | "-fls" => Action::Save(value()),
            "-fprintf" => {
                let (file, _format) = (value(), value());
                Action::Save(file)
            }
            "-exec" | "-execdir" => {
                let mut command: Vec<String> = Vec::new();
                let is_end = |arg: &str, command: &[String]| {
                    arg == ";" || arg == "+" && command.last().is_some_and(|last| last == "{}")
                };
                while let Some(next) = args.next_if(|next| !is_end(next, &command)) {
                    command.push(next.clone());
                }
                Action::Run {
                    command,
                    is_batch: args.next().is_some_and(|end| end == "+"),
                    is_in_dir: arg == "-execdir",
                }
            }
            _ => return self.test(arg, value),
        };
        let decides = matches!(action, Action::Run { is_batch: false, .. });
        self.actions.push(action);
        Test::Act(self.actions.len() - 1, if decides { Status::Unknown } else { Status::Ok })
    }

    fn test(&mut self, arg: &str, mut value: impl FnMut() -> String) -> Test {
        match arg {
            "-maxdepth" => self.max_depth = value().parse().ok(),
            "-mindepth" => self.min_depth = value().parse().unwrap_or(0),
            "-a" | "-and" | "-depth" | "-d" | "-x" | "-xdev" | "-mount" | "-follow" | "-true" => {}
            "-type" => {
                let kinds = [("d", Kind::Dir), ("f", Kind::File), ("l", Kind::Link)];
                let value = value();
                let kind = kinds.into_iter().find(|(letter, _)| *letter == value);
                return kind.map_or(Test::Fixed(Status::Unknown), |(_, kind)| Test::Is(kind));
            }
            _ => return self.selective_test(arg, value),
        }
        Test::Fixed(Status::Ok)
    }

    /// Reads a test that picks files by more than their kind.
    fn selective_test(&mut self, arg: &str, mut value: impl FnMut() -> String) -> Test {
        self.is_selective = true;
        match arg {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                let ignores_case = arg.starts_with("-i");
                let text = if ignores_case { value().to_lowercase() } else { value() };
                let is_whole_path = !matches!(arg, "-name" | "-iname");
                Test::Matches { pattern: Pattern::new(&text), is_whole_path, ignores_case }
            }
            "-regex" => {
                let pattern = value();
                self.regexes += 1;
                // The dialects of `find` differ in what these characters mean.
                if pattern.contains(['(', '{', '|', '+', '?']) || self.regexes > MAX_NESTING {
                    return Test::Fixed(Status::Unknown);
                }
                let regex = sed::regex(&format!("^{pattern}$"), true, false);
                regex.map_or(Test::Fixed(Status::Unknown), Test::Regex)
            }
            "-prune" => Test::Prune,
            _ => {
                if arg.starts_with("-newer") || VALUED.split(' ').any(|name| name == arg) {
                    // The value is passed over.
                    value();
                }
                Test::Fixed(Status::Unknown)
            }
        }
    }
}
