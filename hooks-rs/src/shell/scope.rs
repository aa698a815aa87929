//! What a subshell gets its own copy of: variables, functions and the working directory.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rable::Node;

use super::flow::Status;
use super::{Dialect, Shell};
use crate::effects::holes::{self, SOME_NAME, UNKNOWN};

/// The elements of an array. A plain variable has one, and one that is unset has none.
pub type Value = Rc<[String]>;

pub const CWD: &str = "PWD";
/// How many possible values one variable may have, and how many variables may have several.
const MAX_CHOICES: usize = 6;

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Rc<BTreeMap<Rc<str>, Value>>,
    /// The values that undecided arms may have given a variable or `PWD`. The variable itself holds
    /// one text that stands for them all.
    pub choices: BTreeMap<Rc<str>, Vec<Value>>,
    pub functions: Rc<BTreeMap<Rc<str>, Rc<Node>>>,
    /// The values of `$0`, `$1` and so on.
    pub arguments: Value,
    pub cwd: String,
    /// The folders to which `popd` returns.
    pub pushed_dirs: Rc<Vec<Rc<str>>>,
    pub exported: Rc<BTreeSet<Rc<str>>>,
    pub dialect: Dialect,
    pub exits_on_error: bool,
    /// Whether zsh has been told to split a parameter's value into words, as bash does.
    pub splits_parameters: bool,
    pub glob_options: GlobOptions,
    /// A file that was sourced may have set any variable.
    pub has_sourced: bool,
}

#[derive(Clone, Copy, Default)]
pub struct GlobOptions {
    pub noglob: bool,
    pub dotglob: bool,
    pub nullglob: bool,
    pub globstar: bool,
}

impl Scope {
    pub fn new(cwd: &str) -> Self {
        Self { cwd: cwd.to_owned(), arguments: ["bash".to_owned()].into(), ..Self::default() }
    }

    /// Makes this stand for `other` too, where either may have come about.
    pub fn merge(&mut self, other: &Self) {
        let mut differing: Vec<(Rc<str>, Value, Value)> = Vec::new();
        if self.cwd != other.cwd {
            differing.push((CWD.into(), [self.cwd.clone()].into(), [other.cwd.clone()].into()));
            self.cwd = holes::blur(&[&self.cwd, &other.cwd]);
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let variables = Rc::make_mut(&mut self.variables);
            for (name, theirs) in other.variables.iter() {
                let ours = variables.entry(name.clone()).or_insert_with(|| theirs.clone());
                if !Rc::ptr_eq(ours, theirs) && ours != theirs {
                    let either = [holes::blur(&[&ours[..], &theirs[..]].concat())].into();
                    differing.push((name.clone(), std::mem::replace(ours, either), theirs.clone()));
                }
            }
        }
        for (name, ours, theirs) in differing {
            let mut choices = self.choices.remove(&name).unwrap_or_else(|| vec![ours]);
            let more = other.choices.get(&name).cloned().unwrap_or_else(|| vec![theirs]);
            let new: Vec<_> = more.into_iter().filter(|value| !choices.contains(value)).collect();
            choices.extend(new);
            if choices.len() <= MAX_CHOICES && self.choices.len() < MAX_CHOICES {
                self.choices.insert(name, choices);
            }
        }
    }
}

impl Shell<'_> {
    /// Gives a variable's value. Returns `None` if nothing here sets it, though the user's profile
    /// might.
    pub(super) fn variable(&self, name: &str) -> Option<Value> {
        let one = |text: &str| Some(Value::from([text.to_owned()]));
        let arguments = &self.scope.arguments;
        if let Some(value) = self.scope.variables.get(name) {
            return Some(value.clone());
        }
        if let Ok(position) = name.parse::<usize>() {
            return Some(arguments.get(position).cloned().into_iter().collect());
        }
        match name {
            "@" | "*" => Some(arguments.get(1..).unwrap_or_default().into()),
            "#" => one(&arguments.len().saturating_sub(1).to_string()),
            "PWD" => one(&self.scope.cwd),
            "HOME" => one(&self.env.home.to_string_lossy()),
            "$" | "!" | "?" | "RANDOM" | "SECONDS" | "BASHPID" | "PPID" | "UID"
            | "EPOCHSECONDS" => one(SOME_NAME),
            "OSTYPE" if self.env.var(name).is_none() => {
                one(if cfg!(target_os = "macos") { "darwin" } else { "linux-gnu" })
            }
            "OLDPWD" | "_" | "IFS" => None,
            _ => match self.env.var(name) {
                Some(text) => one(text),
                None if self.scope.has_sourced => one(UNKNOWN),
                None => None,
            },
        }
    }

    pub(super) fn text_of(&self, name: &str) -> Option<String> {
        self.variable(name)?.first().filter(|text| !text.is_empty()).cloned()
    }

    /// Sets a variable, or forgets it with `None`. Returns what the command had set it to before.
    pub(super) fn store(&mut self, name: &str, value: Option<Value>) -> Option<Value> {
        if Rc::strong_count(&self.scope.variables) > 1 {
            self.disk.budget.spend(self.scope.variables.len() / 4);
        }
        self.scope.choices.remove(name);
        let variables = Rc::make_mut(&mut self.scope.variables);
        match value {
            Some(value) => variables.insert(name.into(), value),
            None => variables.remove(name),
        }
    }

    pub(super) fn set(&mut self, name: &str, text: &str) {
        self.store(name, Some([text.to_owned()].into()));
    }

    /// Notes whether `name` is an array, which its value does not show if it has one element.
    pub(super) fn mark_array(&mut self, name: &str, is_array: bool) {
        if self.is_zsh() && self.is_array(name) != is_array {
            self.store(&format!("{name}[]"), is_array.then(Value::default));
        }
    }

    pub(super) fn is_array(&self, name: &str) -> bool {
        matches!(name, "@" | "*") || self.scope.variables.contains_key(&*format!("{name}[]"))
    }

    pub(super) fn export(&mut self, name: &str) {
        if !self.scope.exported.contains(name)
            && self.disk.budget.spend(self.scope.exported.len() / 4)
        {
            Rc::make_mut(&mut self.scope.exported).insert(name.into());
        }
    }

    /// Leaves only what a new shell would inherit.
    pub(super) fn start_shell(&mut self, dialect: Dialect) {
        self.scope.dialect = dialect;
        self.scope.splits_parameters = false;
        self.scope.glob_options = GlobOptions::default();
        let Scope { variables, exported, choices, exits_on_error, .. } = &mut self.scope;
        let is_inherited = |name: &Rc<str>| {
            exported.contains(name) || &**name == CWD || self.env.var(name).is_some()
        };
        self.disk.budget.spend(variables.len());
        Rc::make_mut(variables).retain(|name, _| is_inherited(name));
        choices.retain(|name, _| is_inherited(name));
        *exits_on_error = false;
    }

    /// Runs `step` once for each of `choices` as the value of `name`.
    pub(super) fn with_each(&mut self, name: &str, choices: &[Value], step: &dyn Fn(&mut Self)) {
        let Some((first, rest)) = choices.split_first() else { return };
        let input = self.input.clone();
        let with_first = |shell: &mut Self| {
            if name == CWD {
                shell.scope.cwd = first.concat();
            } else {
                shell.store(name, Some(first.clone()));
            }
            shell.nested(step);
        };
        let with_rest = |shell: &mut Self| {
            shell.input = input;
            shell.with_each(name, rest, step);
        };
        let is_first = if rest.is_empty() { Status::Ok } else { Status::Unknown };
        self.branch(is_first, with_first, with_rest);
    }

    pub(super) fn absolute(&self, path: &str) -> String {
        holes::join(&self.scope.cwd, path)
    }

    /// Runs `step` as a child process: only its output, status and effects come back.
    pub(super) fn in_subshell(&mut self, step: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        step(self);
        self.scope = outer;
        self.jump = None;
    }

    pub(super) fn in_dir(&mut self, dir: Option<&str>, step: impl FnOnce(&mut Self)) {
        self.in_subshell(|shell| {
            if let Some(dir) = dir {
                shell.scope.cwd = shell.absolute(dir);
            }
            step(shell);
        });
    }
}
