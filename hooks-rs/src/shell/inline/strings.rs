//! The values of a script's strings, and of the functions that build paths.

use super::{Argument, Script, Value};
use crate::effects::holes::{self, UNKNOWN};
use crate::language::Language;

impl Script<'_, '_, '_> {
    pub(super) fn string(&self, body: &str, interpolates: bool) -> String {
        let opener = match self.language {
            Language::Python => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            _ => "$",
        };
        let (mut text, mut rest) = (String::new(), body);
        while let Some((before, after)) =
            rest.split_once(opener).filter(|_| interpolates && self.shell.disk.budget.spend(2))
        {
            let end = match opener {
                "$" if !after.starts_with("ENV{") && !after.starts_with('{') => {
                    after.find(|letter: char| !letter.is_alphanumeric() && letter != '_')
                }
                _ => after.find('}').map(|at| at + 1),
            };
            let (inside, after) = after.split_at(end.unwrap_or(after.len()));
            let inside = inside.trim_matches(['{', '}', ' ']);
            let variable = ["ENV{", "ENV[", "process.env.", "os.environ["]
                .into_iter()
                .find_map(|start| inside.strip_prefix(start));
            text += before;
            text += &match variable {
                Some(name) => self.variable(name.trim_matches(['\'', '"', ']'])),
                None if ["os.homedir()", "Dir.home", "Path.home()"].contains(&inside) => {
                    self.variable("HOME")
                }
                None if opener == "$" => self.lookup(&format!("${inside}")).text,
                None => self.lookup(inside).text,
            };
            rest = after;
        }
        (text + rest).replace("\\n", "\n").replace("\\\"", "\"").replace("\\'", "'")
    }

    fn variable(&self, name: &str) -> String {
        self.shell.text_of(name).unwrap_or_else(|| UNKNOWN.to_owned())
    }

    /// Gives `of.member`. The value mostly keeps its text, for a method that writes to that path.
    pub(super) fn member(&self, of: &Value, member: &str) -> Value {
        let owner = of.name.rsplit('.').next().unwrap_or_default();
        let text = match (owner, member) {
            ("env", _) => self.variable(member),
            ("Dir", "home") => self.variable("HOME"),
            (_, "parent") => holes::dir_name(&of.text),
            (_, "name") => holes::base_name(&of.text),
            (_, "stem" | "suffix") => UNKNOWN.to_owned(),
            _ => of.text.clone(),
        };
        Value { name: format!("{owner}.{member}"), open_to: of.open_to, ..Value::text(text) }
    }

    pub(super) fn index(&self, of: &str, key: &str) -> Value {
        let argument =
            |first: usize| self.arguments.get(key.parse::<usize>().ok()?.checked_sub(first)?);
        Value::text(match of.rsplit('.').next().unwrap_or_default() {
            "environ" | "env" | "ENV" | "$ENV" => self.variable(key),
            "argv" => (*argument(1).unwrap_or(&UNKNOWN)).to_owned(),
            "ARGV" | "$ARGV" => (*argument(0).unwrap_or(&UNKNOWN)).to_owned(),
            _ => UNKNOWN.to_owned(),
        })
    }

    /// Works out what a call that writes nothing returns.
    pub(super) fn result(&self, callee: &Value, arguments: &[Argument]) -> Value {
        let (owner, name) = callee.name.split_once('.').unwrap_or(("", &callee.name));
        let texts = || arguments.iter().map(|argument| argument.value.text.as_str());
        let first = texts().next();
        let joined =
            |start: &str| texts().fold(start.to_owned(), |path, next| holes::join(&path, next));
        let expanded = |path: &str| match path.strip_prefix('~') {
            Some(rest) => self.variable("HOME") + rest,
            None => path.to_owned(),
        };
        let absolute = |path: &str| {
            let path = self.shell.absolute(path);
            if holes::is_known(&path) {
                path_clean::clean(path).to_string_lossy().into_owned()
            } else {
                path
            }
        };
        if ["glob", "rglob", "iglob", "iterdir"].contains(&name) {
            let pattern =
                first.unwrap_or_default().split(['*', '?', '[']).next().unwrap_or_default();
            let start = if owner == "glob" || owner == "Dir" { "." } else { &callee.text };
            let dir = holes::join(start, pattern.rsplit_once('/').map_or(".", |(dir, _)| dir));
            return Value { items: vec![format!("{dir}/{}", holes::BELOW)], ..Value::unknown() };
        }
        if ["sorted", "list"].contains(&name)
            && let [only] = arguments
        {
            return Value { items: only.value.items.clone(), ..Value::unknown() };
        }
        if name == "require" {
            let module = first.unwrap_or_default().trim_start_matches("node:");
            return Value { name: module.to_owned(), ..Value::unknown() };
        }
        Value::text(match (owner, name) {
            (_, "Path" | "PurePath" | "Pathname") if let [only] = arguments => {
                return Value { name: String::new(), ..only.value.clone() };
            }
            (_, "Path" | "PurePath" | "Pathname") => joined("."),
            ("path", "resolve") => absolute(&joined(".")),
            ("path", "join") if self.language == Language::Python => joined("."),
            ("path" | "File", "join") => texts().collect::<Vec<_>>().join("/"),
            (_, "joinpath") => joined(&callee.text),
            (_, "expanduser" | "expand_path") => expanded(first.unwrap_or(&callee.text)),
            (_, "abspath" | "realpath" | "resolve" | "absolute") => {
                absolute(first.unwrap_or(&callee.text))
            }
            (_, "with_name") => {
                holes::join(&holes::dir_name(&callee.text), first.unwrap_or(UNKNOWN))
            }
            (_, "str" | "normpath") => first.unwrap_or(&callee.text).to_owned(),
            (_, "dirname") => holes::dir_name(first.unwrap_or(UNKNOWN)),
            (_, "with_suffix") => {
                format!("{}/{}", holes::dir_name(&callee.text), holes::NAME)
            }
            (_, "format") => callee.text.split('{').next().unwrap_or_default().to_owned() + UNKNOWN,
            (_, "home" | "homedir") => self.variable("HOME"),
            (_, "getcwd" | "cwd") => self.shell.scope.cwd.clone(),
            (_, "getenv") | ("environ" | "ENV", "get" | "fetch") => {
                self.variable(first.unwrap_or_default())
            }
            _ => UNKNOWN.to_owned(),
        })
    }
}
