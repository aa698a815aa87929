//! The builtins that turn the shell's options on and off.

use super::{Dialect, Shell};

impl Shell<'_> {
    pub(super) fn is_zsh(&self) -> bool {
        self.scope.dialect == Dialect::Zsh
    }

    /// Reads the options of `set`. Returns the new arguments, if it gives any.
    pub(super) fn set_options<'a>(&mut self, mut args: &'a [String]) -> Option<&'a [String]> {
        while let Some((flags, rest)) = args.split_first() {
            let Some(letters) = flags.strip_prefix(['-', '+']) else { return Some(args) };
            if flags == "--" {
                return Some(rest);
            }
            args = rest;
            for letter in letters.chars() {
                let name = match letter {
                    'e' => "errexit",
                    'f' if !self.is_zsh() => "noglob",
                    'o' => args.split_off_first().map_or("", String::as_str),
                    _ => continue,
                };
                self.set_option(name, flags.starts_with('-'));
            }
        }
        None
    }

    /// As in zsh, case and underscores do not count, and a `no` in front means the opposite.
    pub(super) fn set_option(&mut self, name: &str, is_on: bool) {
        let name = name.to_lowercase().replace('_', "");
        let (name, is_on) = name.strip_prefix("no").map_or((&*name, is_on), |name| (name, !is_on));
        let scope = &mut self.scope;
        match name {
            "errexit" => scope.exits_on_error = is_on,
            "glob" => scope.glob_options.noglob = !is_on,
            "dotglob" | "globdots" => scope.glob_options.dotglob = is_on,
            "nullglob" => scope.glob_options.nullglob = is_on,
            "globstar" => scope.glob_options.globstar = is_on,
            "shwordsplit" => scope.splits_parameters = is_on,
            // Arrays then count from 0, for which bash is the nearer reading.
            "ksharrays" if is_on => scope.dialect = Dialect::Bash,
            _ => {}
        }
    }

    /// Runs `name` if it is a builtin that only zsh has, and returns whether it was.
    pub(super) fn zsh_builtin(&mut self, name: &str, args: &[String]) -> bool {
        match name {
            "autoload" | "zmodload" | "rehash" | "zstyle" => {}
            "noglob" | "nocorrect" | "-" => self.execute(args),
            "setopt" | "unsetopt" => {
                for option in args {
                    self.set_option(option, name == "setopt");
                }
            }
            "emulate" if !args.iter().any(|arg| arg == "-c") => {
                let is_other = args.iter().any(|arg| ["sh", "ksh", "bash"].contains(&arg.as_str()));
                self.set_option("ksharrays", is_other);
            }
            _ => return false,
        }
        true
    }
}
