//! Guard `unsafe-eval`: running or unpickling a value that is not a literal.

use syntaur_core::policy::Guard;

use super::written::{Hit, Written};
use crate::guards::Finding;
use crate::language::{self, Kind, Language, Token};

/// Of one call's arguments.
const MAX_TOKENS_AHEAD: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Risk {
    Code,
    Shell,
    /// Only with `shell=True`, or `shell: true`.
    ShellOnRequest,
    Objects,
    /// Unless an argument has this in its name.
    ObjectsUnless(&'static [&'static str]),
}

/// Whose function it is, if anyone's, and its names.
type Calls = &'static [(&'static str, &'static str, Risk)];

const PYTHON: Calls = &[
    ("", "eval exec", Risk::Code),
    ("os", "system popen", Risk::Shell),
    ("subprocess", "getoutput getstatusoutput", Risk::Shell),
    ("*", "run call check_call check_output Popen", Risk::ShellOnRequest),
    ("pickle cPickle marshal dill cloudpickle", "load loads", Risk::Objects),
    ("yaml", "unsafe_load", Risk::Objects),
    ("yaml", "load load_all", Risk::ObjectsUnless(&["Safe", "Base", "safe"])),
];
const JAVASCRIPT: Calls = &[
    (" window globalThis", "eval Function", Risk::Code),
    ("vm", "runInThisContext runInNewContext runInContext", Risk::Code),
    ("*", "execSync", Risk::Shell),
    (" child_process childProcess cp", "exec", Risk::Shell),
    ("*", "spawn spawnSync execFile execFileSync", Risk::ShellOnRequest),
    ("serialize", "unserialize", Risk::Objects),
];
const RUBY: Calls = &[
    (" Kernel binding", "eval", Risk::Code),
    ("*", "instance_eval class_eval module_eval", Risk::Code),
    (" Kernel IO", "system exec popen", Risk::Shell),
    ("Marshal", "load restore", Risk::Objects),
    ("YAML Psych", "unsafe_load", Risk::Objects),
];
const PHP: Calls = &[
    ("", "eval create_function", Risk::Code),
    ("", "system exec shell_exec passthru popen proc_open", Risk::Shell),
    ("", "unserialize", Risk::ObjectsUnless(&["allowed_classes"])),
];

/// Text without any of these needs no closer look.
fn signs(language: Language) -> &'static [&'static str] {
    match language {
        Language::Python => &[
            "eval",
            "exec",
            "os.system",
            "popen",
            "getoutput",
            "getstatusoutput",
            "shell",
            "pickle.",
            "Pickle.",
            "marshal.",
            "dill.",
            "yaml.",
        ],
        Language::JavaScript => &["eval", "Function", "runIn", "exec", "shell", "unserialize"],
        Language::Ruby => &["eval", "system", "exec", "popen", "Marshal", "unsafe_load", "`"],
        Language::Php => {
            &["eval", "create_function", "system", "exec", "passthru", "open", "unserialize", "`"]
        }
        _ => &["eval", "sh -c"],
    }
}

pub fn check(file: &Written) -> Vec<Finding> {
    let Some(language) = Language::of(file.path, file.text()).filter(|_| !file.draft.is_prose)
    else {
        return Vec::new();
    };
    // A whole notebook is JSON; only a cell on its own is code.
    let is_json = file.name().ends_with("ipynb") && !file.draft.is_fragment;
    let has_sign = |sign: &&str| {
        memchr::memmem::find(file.changed_text().as_bytes(), sign.as_bytes()).is_some()
    };
    if is_json || !signs(language).iter().any(has_sign) {
        return Vec::new();
    }
    let code = Code {
        language,
        tokens: &language::tokens(language, file.text()),
        imports_exec: file.draft.is_fragment || file.text().contains("child_process"),
    };
    let hit = |index| {
        let (name, risk) =
            if language == Language::Shell { code.shell_risk(index) } else { code.risk(index) }?;
        let (rule, does, advice) = match risk {
            Risk::Code => {
                ("code", "runs a value as code", "Parse the value, or look it up in a table.")
            }
            Risk::Shell | Risk::ShellOnRequest => (
                "shell",
                "hands a value to a shell",
                "Pass the program and its arguments as a list, with no shell.",
            ),
            _ => (
                "objects",
                "builds arbitrary objects from data",
                "Use JSON, or the format's safe loader.",
            ),
        };
        let advice = format!(
            "{advice} If the value is trusted, say why in a comment with `syntaur:allow unsafe-eval`."
        );
        Some(Hit::new(code.tokens[index].start, rule, format!("{name} {does}."), advice))
    };
    file.report(Guard::UnsafeEval, (0..code.tokens.len()).filter_map(hit))
}

struct Code<'a> {
    language: Language,
    tokens: &'a [Token<'a>],
    imports_exec: bool,
}

impl<'a> Code<'a> {
    fn before(&self, index: usize, back: usize) -> &'a str {
        index.checked_sub(back).map_or("\n", |at| self.tokens[at].text)
    }

    fn is_fixed(&self, token: &Token) -> bool {
        let mark = match self.language {
            Language::Python => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            _ => "$",
        };
        match token.kind {
            Kind::Name => false,
            Kind::String { interpolates, .. } => !interpolates || !token.text.contains(mark),
            _ => true,
        }
    }

    fn risk(&self, index: usize) -> Option<(String, Risk)> {
        let token = &self.tokens[index];
        let calls = match (token.kind, self.language) {
            (Kind::String { quote: b'`', .. }, Language::Ruby | Language::Php)
                if !self.is_fixed(token) =>
            {
                return Some(("a command in backticks".into(), Risk::Shell));
            }
            (Kind::Name, Language::Python) => PYTHON,
            (Kind::Name, Language::JavaScript) => JAVASCRIPT,
            (Kind::Name, Language::Ruby) => RUBY,
            (Kind::Name, Language::Php) => PHP,
            _ => return None,
        };
        if self.language != Language::Ruby && !self.tokens.get(index + 1)?.is("(") {
            return None;
        }
        let accessors: &[&str] =
            if self.language == Language::Php { &["->", "::"] } else { &[".", "?.", "::"] };
        let owner = match self.before(index, 1) {
            "def" | "function" | "async" | "static" => return None,
            ":" if self.language == Language::Ruby => return None,
            // As in `require("child_process").exec`.
            dot if accessors.contains(&dot) && self.before(index, 2) == ")" => {
                self.before(index, 3).strip_suffix("child_process").map_or(")", |_| "cp")
            }
            dot if accessors.contains(&dot) => self.before(index, 2),
            _ => "",
        };
        let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
        let (.., risk) = calls.iter().find(|(owners, names, _)| {
            is_in(names, token.text) && (*owners == "*" || is_in(owners, owner))
        })?;
        let (arguments, next) = self.arguments(index + 1)?;
        let is_definition = self.language == Language::JavaScript
            && (next == "{" || arguments.first()?.iter().take(2).any(|token| token.is(":")));
        let is_unrelated = self.language == Language::JavaScript
            && token.text == "exec"
            && owner.is_empty()
            && !self.imports_exec;
        let is_risky =
            !is_definition && !is_unrelated && self.is_risky(*risk, token.text, &arguments);
        is_risky.then(|| {
            (format!("`{owner}{}{}`", if owner.is_empty() { "" } else { "." }, token.text), *risk)
        })
    }

    fn is_risky(&self, risk: Risk, name: &str, arguments: &[&[Token]]) -> bool {
        let value = if name == "Function" { arguments.last() } else { arguments.first() };
        let Some(value) = value.filter(|value| !value.iter().all(|token| self.is_fixed(token)))
        else {
            return false;
        };
        let mentions = |words: &[&str]| {
            arguments
                .iter()
                .copied()
                .flatten()
                .any(|token| words.iter().any(|word| token.text.contains(word)))
        };
        let is_quoted = || mentions(&["escapeshellarg", "Shellwords", "shellescape", "shlex"]);
        let asks_for_shell = |argument: &&[Token]| {
            argument
                .windows(3)
                .any(|set| set[0].is("shell") && (set[2].is("True") || set[2].is("true")))
        };
        match risk {
            // A block is code that is already written.
            _ if value[0].is("&") => false,
            // Ruby uses no shell for a list of arguments.
            Risk::Shell
                if self.language == Language::Ruby
                    && (arguments.len() > 1 && name != "popen"
                        || value[0].is("*")
                        || value[0].is("[")) =>
            {
                false
            }
            Risk::Shell => !is_quoted(),
            Risk::ShellOnRequest => arguments.iter().any(asks_for_shell) && !is_quoted(),
            Risk::ObjectsUnless(words) => !mentions(words),
            Risk::Code | Risk::Objects => true,
        }
    }

    /// The arguments of the call that opens at `index`, and the token after it.
    fn arguments(&self, index: usize) -> Option<(Vec<&'a [Token<'a>]>, &'a str)> {
        let first = self.tokens.get(index)?;
        let is_bare = !first.is("(");
        let starts_value = matches!(first.kind, Kind::Name | Kind::String { .. })
            && !["do", "if", "unless", "then", "end", "and", "or"]
                .iter()
                .any(|word| first.is(word));
        let rest = self
            .tokens
            .get(index + usize::from(!is_bare)..)
            .filter(|_| !is_bare || starts_value)?;
        let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0_usize);
        for (at, token) in rest.iter().enumerate().take(MAX_TOKENS_AHEAD) {
            let closes = [")", "]", "}"].iter().any(|bracket| token.is(bracket));
            let ends = depth == 0
                && (closes
                    || is_bare
                        && (token.kind == Kind::Newline
                            || ["if", "unless", "or", "and"].iter().any(|word| token.is(word))));
            if ends || depth == 0 && token.is(",") {
                arguments.extend(
                    Some(&rest[start..at]).filter(|argument| {
                        argument.iter().any(|token| token.kind != Kind::Newline)
                    }),
                );
                start = at + 1;
            }
            if ends {
                return Some((arguments, rest.get(at + 1).map_or("", |next| next.text)));
            }
            depth = depth + usize::from(["(", "[", "{"].iter().any(|bracket| token.is(bracket)))
                - usize::from(closes);
        }
        arguments.extend(
            rest.get(start..rest.len().min(MAX_TOKENS_AHEAD)).filter(|last| !last.is_empty()),
        );
        Some((arguments, ""))
    }

    /// `eval "$(tool init)"` is how many tools are set up, and passes.
    fn shell_risk(&self, index: usize) -> Option<(String, Risk)> {
        let token = &self.tokens[index];
        let is_shell = ["sh", "bash", "zsh"].iter().any(|name| token.is(name))
            && self.tokens.get(index + 1..index + 3)?.iter().map(|flag| flag.text).eq(["-", "c"]);
        let is_eval = token.is("eval")
            && ["\n", ";", "&&", "||", "(", "{", "then", "do", "else"]
                .contains(&self.before(index, 1));
        let words = self
            .tokens
            .get(index + if is_shell { 3 } else { 1 }..)
            .filter(|_| is_shell || is_eval)?
            .iter();
        let mut words = words
            .take(if is_shell { 1 } else { MAX_TOKENS_AHEAD })
            .take_while(|word| word.kind != Kind::Newline && !word.is(";"))
            .peekable();
        let first = words.peek()?;
        let is_idiom = first.is("set")
            || first.is("$")
            || first.text.starts_with("$(") && !first.text.contains("curl")
            || matches!(first.kind, Kind::String { quote: b'`', .. });
        let has_variable = words.any(|word| word.text.contains('$') && !self.is_fixed(word));
        (has_variable && !is_idiom).then(|| {
            if is_shell {
                (format!("`{} -c`", token.text), Risk::Shell)
            } else {
                ("`eval`".into(), Risk::Code)
            }
        })
    }
}

#[cfg(test)]
pub const EXAMPLES: &[super::Example] = &[
    ("a.py", "total = eval(expr)\n", "code"),
    ("a.py", "exec(f'x = {reply}')\n", "code"),
    ("a.py", "os.system('rm ' + name)\n", "shell"),
    ("a.py", "subprocess.run(\n    f'ls {d}',\n    shell=True,\n)\n", "shell"),
    ("a.py", "data = pickle.loads(body)\n", "objects"),
    ("a.py", "yaml.load(text)\n", "objects"),
    ("tool", "#!/usr/bin/env python3\neval(input())\n", "code"),
    (
        "a.py",
        "model.eval()\nast.literal_eval(raw)\n# never eval(x)\n'''eval(x)'''\neval('1 + 1')\ndef exec(self): ...\n",
        "",
    ),
    (
        "a.py",
        "subprocess.run(['ls', d])\nsubprocess.run('ls', shell=True)\nyaml.load(t, Loader=yaml.SafeLoader)\njson.loads(t)\n",
        "",
    ),
    ("a.ts", "const f = new Function('a', body);\n", "code"),
    ("a.js", "require('node:child_process').exec(`ls ${dir}`);\n", "shell"),
    ("a.mjs", "import { exec } from 'child_process';\nexec(command, done);\n", "shell"),
    (
        "a.js",
        "regex.exec(s); /eval(x)/.exec(s); db.exec(sql); exec(job); // eval(x)\nclass A { eval(x) { } }\nexecSync('ls');\n",
        "",
    ),
    ("a.d.ts", "declare class A { eval(code: string): void; }\n", ""),
    ("a.rb", "eval params[:code]\n", "code"),
    ("a.rb", "out = `ls #{dir}`\n", "shell"),
    ("a.rb", "Marshal.load(data)\n", "objects"),
    (
        "a.rb",
        "system('ls', dir)\nobj.instance_eval(&block)\nobj.class_eval do\nend\nsystem = :eval\n`ls`\n",
        "",
    ),
    ("a.php", "<?php shell_exec(\"ls $dir\");\n", "shell"),
    ("a.php", "<?php unserialize($_GET['x']);\n", "objects"),
    ("a.php", "<?php $pdo->exec($sql); exec('ls ' . escapeshellarg($d)); /* eval($x) */\n", ""),
    ("a.sh", "eval \"$reply\"\n", "code"),
    ("a.sh", "sudo bash -c \"rm $1\"\n", "shell"),
    (
        "a.sh",
        "eval \"$(ssh-agent -s)\"\necho eval $x # eval $x\nsh -c 'echo \"$1\"' sh \"$x\"\n",
        "",
    ),
    ("a.md", "Never call eval(input).\n", ""),
];
