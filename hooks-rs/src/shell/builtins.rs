//! The commands that change the shell itself.

use std::rc::Rc;

use super::Shell;
use super::budget::MAX_TURNS;
use super::command::assigned_name;
use super::disk::Kind;
use super::flow::{Jump, Status, turns};
use super::options::Options;
use super::scope::Value;
use super::stream::Stream;
use crate::effects::holes::{self, UNKNOWN};

impl Shell<'_> {
    /// Runs `name` if it is a builtin, and returns whether it was.
    pub(super) fn builtin(&mut self, name: &str, args: &[String]) -> bool {
        let options = |valued| Options::parse(args, valued);
        let before = std::mem::replace(&mut self.status, Status::Ok);
        match name {
            ":" | "true" | "wait" | "umask" | "ulimit" | "alias" | "unalias" | "hash"
            | "disown" => {}
            "false" => self.status = Status::Failed,
            "test" => self.status = self.test(args),
            "[" => self.status = self.test(&args[..args.len().saturating_sub(1)]),
            "cd" => self.change_dir(&options("+")),
            "pushd" => self.push_dir(args),
            "popd" => match Rc::make_mut(&mut self.scope.pushed_dirs).pop() {
                Some(dir) => self.enter(dir.to_string()),
                // An earlier call may have pushed it.
                None => self.enter(UNKNOWN.to_owned()),
            },
            "exit" | "return" | "break" | "continue" => {
                self.status = args
                    .first()
                    .map_or(before, |code| code.parse().ok().map(|code: i32| code == 0).into());
                let loops = args.first().and_then(|count| count.parse().ok()).unwrap_or(1);
                self.jump = Some(match name {
                    "exit" => Jump::Exit,
                    "return" => Jump::Return,
                    "break" => Jump::Break(loops),
                    _ => Jump::Continue(loops),
                });
            }
            "eval" => self.evaluate(&args.join(" ")),
            "source" | "." => self.source(args),
            "trap" => {
                if let [action, ref signals @ ..] = options("+").operands[..]
                    && signals.iter().any(|signal| ["EXIT", "0"].contains(signal))
                {
                    self.trap = Some(action.to_owned()).filter(|action| action != "-");
                }
            }
            "read" => self.read(&options("+ -d -p -n -N -t -u -a -i")),
            "mapfile" | "readarray" => {
                let lines = self.read_input().lines().map(str::to_owned).collect();
                let options = options("+ -d -n -s -u -O");
                self.store(
                    options.operands.first().unwrap_or(&"MAPFILE"),
                    Some(turns(lines).into()),
                );
            }
            "unset" => {
                for name in options("+").operands {
                    match name.split_once('[') {
                        Some((array, _)) => self.set(array, UNKNOWN),
                        None => _ = self.store(name, Some(Value::default())),
                    }
                }
            }
            "getopts" | "let" => {
                let names = args.iter().filter_map(|arg| arg.split(['=', '+', '-']).next());
                for name in names.chain(["OPTARG"]) {
                    self.set(name, UNKNOWN);
                }
                self.status = Status::Unknown;
            }
            "set" | "shift" => self.set_arguments(name, args),
            "shopt" => {
                let options = options("");
                for name in options.operands.iter().filter(|_| options.has("-s -u")) {
                    self.set_option(name, options.has("-s"));
                }
            }
            _ => return self.is_zsh() && self.zsh_builtin(name, args),
        }
        true
    }

    /// Runs `text` as a script, unless it starts with something unknown.
    pub(super) fn evaluate(&mut self, text: &str) {
        if text.trim_start().starts_with(holes::WIDE) {
            self.scope.has_sourced = true;
            return self.lose_sight();
        }
        self.run_source(text);
    }

    /// Runs `step` as a whole shell process, with the traps that it sets.
    pub(super) fn as_process(&mut self, step: impl FnOnce(&mut Self)) {
        let outer = self.trap.take();
        step(self);
        if let Some(action) = self.trap.take() {
            self.jump = None;
            self.evaluate(&action);
        }
        self.trap = outer;
    }

    fn change_dir(&mut self, options: &Options) {
        let named = match options.operands.first() {
            None => self.text_of("HOME"),
            // With two operands, zsh edits the path of the working folder.
            Some(old)
                if self.is_zsh()
                    && let [_, new] = options.operands[..] =>
            {
                Some(self.scope.cwd.replacen(old, new, 1))
            }
            Some(&"-") => self.text_of("OLDPWD"),
            Some(dir) => Some((*dir).to_owned()),
        };
        let absolute = self.absolute(named.as_deref().unwrap_or(UNKNOWN));
        let dir = match self.disk.resolve(&absolute) {
            Some(physical) if options.has("-P") => physical,
            _ if absolute.contains(holes::WIDE) => absolute.into(),
            // Where folding `..` leads nowhere, bash lets the system resolve the path.
            Some(physical)
                if absolute.contains("..")
                    && self.disk.kind(&path_clean::clean(&absolute).to_string_lossy())
                        == Some(Kind::Missing)
                    && self.disk.kind_at(&physical) == Kind::Dir =>
            {
                physical
            }
            _ => path_clean::clean(absolute),
        };
        let dir = dir.to_string_lossy().into_owned();
        self.status = match self.disk.kind(&dir) {
            Some(Kind::Dir) => Status::Ok,
            Some(_) if !self.disk.is_disturbed => return self.status = Status::Failed,
            _ => Status::Unknown,
        };
        self.enter(dir);
    }

    fn push_dir(&mut self, args: &[String]) {
        let from = self.scope.cwd[..].into();
        if args.is_empty() || args[0].starts_with(['+', '-']) {
            UNKNOWN.clone_into(&mut self.scope.cwd);
        } else {
            self.change_dir(&Options::parse(args, "+"));
        }
        self.disk.budget.spend(self.scope.pushed_dirs.len() / 4);
        let pushed_dirs = Rc::make_mut(&mut self.scope.pushed_dirs);
        if self.status != Status::Failed {
            pushed_dirs.push(from);
        }
    }

    /// Reads a `source` command. The file is not followed, but what it assigns is no longer known.
    fn source(&mut self, args: &[String]) {
        let file = args.first().map(String::as_str);
        let text = self.input_from(file.as_slice()).text(&self.disk);
        for name in text.split_whitespace().filter_map(assigned_name).take(MAX_TURNS) {
            self.set(name, UNKNOWN);
        }
        self.scope.has_sourced = true;
        self.lose_sight();
    }

    fn enter(&mut self, dir: String) {
        let left = std::mem::replace(&mut self.scope.cwd, dir);
        self.set("OLDPWD", &left);
    }

    fn read(&mut self, options: &Options) {
        let input = if options.has("-u") { UNKNOWN.to_owned() } else { self.read_input() };
        let lines = turns(input.lines().map(str::to_owned).collect());
        self.disk.budget.spend(lines.len().min(MAX_TURNS) / 2);
        self.status =
            if options.has("-u") { Status::Unknown } else { Some(!lines.is_empty()).into() };
        self.input = Stream::lines(lines.get(1..).unwrap_or_default()).into();

        let separators = self.variable("IFS").map_or(" \t".to_owned(), |value| value.concat());
        let is_separator = |letter| separators.contains(letter);
        let is_blank = |letter: char| is_separator(letter) && letter.is_whitespace();
        let mut rest = lines.first().map_or("", |line| line.trim_matches(is_blank));
        let in_zsh = options.operands.first().copied().filter(|_| options.has("-A"));
        if let Some(array) = options.value("-a").or(in_zsh) {
            self.store(array, Some(rest.split(is_separator).map(str::to_owned).collect()));
            return self.mark_array(array, true);
        }
        let names = if options.operands.is_empty() { &["REPLY"][..] } else { &options.operands };
        for (index, name) in names.iter().enumerate() {
            let beyond = if rest.contains(holes::ANY) { UNKNOWN } else { "" };
            let split = rest.split_once(is_separator).filter(|_| index + 1 < names.len());
            let (value, after) = split.unwrap_or((rest, beyond));
            self.set(name, value);
            rest = after.trim_start_matches(is_blank);
        }
    }

    fn set_arguments(&mut self, builtin: &str, args: &[String]) {
        let old = self.scope.arguments.clone();
        let new = if builtin == "shift" {
            let count = args.first().and_then(|count| count.parse().ok()).unwrap_or(1_usize);
            old.get(count.saturating_add(1)..).unwrap_or_default()
        } else if let Some(new) = self.set_options(args) {
            new
        } else {
            return;
        };
        self.disk.budget.spend(new.len());
        self.scope.arguments = old.iter().take(1).chain(new).cloned().collect();
        // This marks the variables as changed, so that a `while` over the arguments goes on.
        self.store("OPTIND", None);
    }
}
