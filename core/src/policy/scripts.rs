//! Telling whether a command would run one of its placeholders as code.

const PLACEHOLDERS: [&str; 6] =
    ["{file}", "{title}", "{message}", "{assignment}", "{event}", "{severity}"];

/// How a program is told that an argument is code.
struct Interpreter {
    names: &'static str,
    /// The short options that announce code.
    code_letters: &'static str,
    /// The short options that take a value, which may follow in the same argument.
    valued_letters: &'static str,
    code_options: &'static [&'static str],
    valued_options: &'static [&'static str],
}

const fn interpreter(
    names: &'static str,
    [code_letters, valued_letters]: [&'static str; 2],
    code_options: &'static [&'static str],
    valued_options: &'static [&'static str],
) -> Interpreter {
    Interpreter { names, code_letters, valued_letters, code_options, valued_options }
}

const SHELLS: &str = "sh bash rbash zsh dash ash ksh mksh yash csh tcsh fish nu";
const INTERPRETERS: [Interpreter; 9] = [
    interpreter(SHELLS, ["c", "oO"], &["--command", "--commands"], &["--rcfile", "--init-file"]),
    interpreter("python pypy", ["c", "WX"], &[], &[]),
    interpreter(
        "node nodejs bun tsx",
        ["ep", "r"],
        &["--eval", "--print"],
        &["--require", "--import"],
    ),
    interpreter("perl", ["eE", "IMm"], &[], &[]),
    interpreter("ruby", ["e", "IrC"], &[], &[]),
    interpreter("php", ["r", "d"], &[], &[]),
    interpreter("lua luajit osascript", ["e", "l"], &[], &[]),
    interpreter("env", ["S", "uC"], &["--split-string"], &[]),
    interpreter("pwsh powershell", ["", ""], &["-c", "-command"], &[]),
];

/// Names the program in `argv` that would read a placeholder's value as code, if one would.
pub fn runner_of_placeholder(argv: &[String]) -> Option<&str> {
    argv.iter().enumerate().find_map(|(index, word)| {
        let (program, arguments) = (word.rsplit('/').next()?, &argv[index + 1..]);
        let unversioned = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let is_it = |known: &&Interpreter| known.names.split(' ').any(|name| name == unversioned);
        let is_run = match INTERPRETERS.iter().find(is_it) {
            Some(interpreter) => interpreter.scripts_in(arguments).into_iter().any(has_placeholder),
            // The remote shell reads all of its arguments.
            None => program == "ssh" && arguments.iter().any(|it| has_placeholder(it)),
        };
        is_run.then_some(program)
    })
}

fn has_placeholder(text: &str) -> bool {
    let text = text.replace("${", "");
    PLACEHOLDERS.iter().any(|name| text.contains(name))
}

impl Interpreter {
    /// Picks the arguments that it would run. A shell takes the first operand after `-c`, whatever
    /// options stand in between.
    fn scripts_in<'a>(&self, arguments: &'a [String]) -> Vec<&'a str> {
        let is_option = |word: &str| word.starts_with(['-', '+']) && !word.contains(' ');
        let mut scripts = Vec::new();
        let mut awaits_code = false;
        let mut arguments = arguments.iter().map(String::as_str).peekable();
        while let Some(word) = arguments.next() {
            if word.starts_with(['-', '+']) && (!awaits_code || is_option(word)) {
                let (announces_code, takes_value) = self.read_option(word);
                awaits_code |= announces_code;
                // The code may follow in the same argument, as in `--eval=CODE`.
                if awaits_code {
                    scripts.push(word);
                }
                if takes_value {
                    arguments.next_if(|next| !is_option(next));
                }
            } else if awaits_code {
                scripts.push(word);
                awaits_code = false;
            } else {
                break;
            }
        }
        scripts
    }

    /// Says whether the option announces code, and whether the next argument is its value.
    fn read_option(&self, word: &str) -> (bool, bool) {
        let name = word.split('=').next().unwrap_or(word).to_ascii_lowercase();
        let is_long_code = self.code_options.contains(&&*name);
        if is_long_code || word.starts_with("--") {
            return (is_long_code, self.valued_options.contains(&word));
        }
        // A shell goes on reading letters after `o`, whose value is the next argument.
        let valued = word.find(|letter| self.valued_letters.contains(letter));
        let is_shell = self.names == SHELLS;
        let letters = valued.filter(|_| !is_shell).map_or(word, |at| &word[..at]);
        let announces_code = letters.contains(|letter| self.code_letters.contains(letter));
        (announces_code, valued.is_some_and(|at| is_shell || at + 1 == word.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(line: &str) -> bool {
        runner_of_placeholder(&shlex::split(line).unwrap()).is_some()
    }

    #[test]
    fn a_placeholder_in_a_script_is_found_however_the_flags_are_spelt() {
        for line in [
            "bash -ce 'cat {file}'",
            "bash -c -e 'cat {file}'",
            "/bin/sh -c -- 'cat {file}'",
            "bash -euo pipefail -c 'cat {file}'",
            "bash -oc pipefail 'cat {file}'",
            "bash --norc +x -c 'cat {file}'",
            "env A=1 timeout 5 zsh -lc 'say {message}'",
            "fish '--command=cat {file}'",
            "python3.12 -W ignore -c 'open(\"{file}\")'",
            "node --eval 'require(\"{file}\")'",
            "perl -e 1 -ne 'print \"{title}\"'",
            "pwsh -NoProfile -Command 'cat {file}'",
            "ssh desk notify-send {message}",
        ] {
            assert!(is_refused(line), "{line}");
        }
    }

    #[test]
    fn a_placeholder_as_an_argument_is_fine() {
        for line in [
            "sh -c 'lint \"$1\" | tail' sh {file}",
            "bash -c 'for file; do cat ${file}; done' bash {file}",
            "bash -n {file}",
            "bash lint.sh -c {file}",
            "python -m py_compile {file}",
            "node --check {file}",
            "ruby -c {file}",
            "perl -MFile::Spec -c {file}",
            "perl -pi -e 's/a/b/' {file}",
            "gcc -c {file}",
        ] {
            assert!(!is_refused(line), "{line}");
        }
    }
}
