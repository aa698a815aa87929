//! Whether a token starts a risky call.

mod shell;

use std::collections::HashMap;

use super::calls::{JAVASCRIPT, PHP, PYTHON, RUBY, Risk};
use crate::language::{Kind, Language, Token};

/// How many tokens of one call's arguments are read.
const MAX_TOKENS_AHEAD: usize = 200;
const UNSAFE_LOADERS: [&str; 6] =
    ["Loader", "CLoader", "UnsafeLoader", "CUnsafeLoader", "FullLoader", "CFullLoader"];

pub struct Code<'a> {
    language: Language,
    tokens: Vec<Token<'a>>,
    imports_exec: bool,
    /// Whether the file imports ruamel, whose `yaml.load` is safe.
    imports_ruamel: bool,
    /// The module of each name in a `from module import name`.
    modules: HashMap<&'a str, &'a str>,
    /// The module that each other name stands for.
    aliases: HashMap<&'a str, &'a str>,
}

impl<'a> Code<'a> {
    pub fn new(language: Language, text: &str, is_fragment: bool) -> Self {
        Self {
            language,
            tokens: Vec::new(),
            imports_exec: is_fragment || text.contains("child_process"),
            imports_ruamel: text.contains("ruamel"),
            modules: HashMap::new(),
            aliases: HashMap::new(),
        }
    }

    pub fn tokens(&self) -> &[Token<'a>] {
        &self.tokens
    }

    /// Goes on to the next batch of tokens. The imports of earlier ones still count.
    pub fn advance_to(&mut self, tokens: Vec<Token<'a>>) {
        let Self { modules, aliases, .. } = self;
        for line in tokens.split(|token| token.kind == Kind::Newline || token.is(";")) {
            let is_child = |module: &Token| module.text.ends_with("child_process");
            match line {
                [from, module, import, names @ ..] if from.is("from") && import.is("import") => {
                    modules.extend(names.iter().map(|name| (name.text, module.text)));
                }
                [import, module, word, alias] if import.is("import") && word.is("as") => {
                    aliases.insert(alias.text, module.text);
                }
                // `import NAME from "…"`, and `NAME = require("…")`.
                [.., alias, _, module] | [.., alias, _, _, _, module, _]
                    if is_child(module) && alias.kind == Kind::Name =>
                {
                    aliases.insert(alias.text, "child_process");
                }
                _ => {}
            }
        }
        self.tokens = tokens;
    }

    /// Returns the name to show and the risk, if a risky call starts at token `index`.
    pub fn risk_at(&self, index: usize) -> Option<(String, Risk)> {
        if self.language == Language::Shell { self.shell_risk(index) } else { self.risk(index) }
    }

    /// Finds the offset of the bracket that closes the call at `index`. Without one, it gives the
    /// offset at which the call starts.
    pub fn end_of_call(&self, index: usize) -> usize {
        let mut depth = 0;
        for token in self.tokens[index + 1..].iter().take(MAX_TOKENS_AHEAD) {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            if depth == 0 && token.is(")") {
                return token.start;
            }
            if depth <= 0 {
                break;
            }
        }
        self.tokens[index].start
    }

    /// Whether the call is only JSX text. In JavaScript code, no word but a keyword stands right
    /// before a call.
    fn is_in_prose(&self, index: usize) -> bool {
        const KEYWORDS: &str =
            "return await new typeof void else yield case in of throw do default";
        let before = index.checked_sub(1).map(|at| &self.tokens[at]);
        self.language == Language::JavaScript
            && before.is_some_and(|word| {
                word.kind == Kind::Name && !KEYWORDS.split(' ').any(|known| word.is(known))
            })
    }

    /// Whether `value` is a literal, or Python's choice between two.
    fn is_constant(&self, value: &[Token]) -> bool {
        match value {
            [one, word, .., otherwise, other] if word.is("if") && otherwise.is("else") => {
                self.is_fixed(one) && self.is_fixed(other)
            }
            _ => value.iter().all(|token| self.is_fixed(token)),
        }
    }

    /// Whether `list` hands a shell a script that is not constant, as `["bash", "-c", script]`
    /// does.
    fn starts_shell(&self, list: &[Token]) -> bool {
        let mut items = list.split(|token| token.is(","));
        let mut last_of_next =
            || items.next().and_then(<[Token]>::last).map_or("", |token| token.text);
        let is_shell =
            ["sh", "bash", "zsh"].contains(&last_of_next().rsplit('/').next().unwrap_or_default());
        is_shell
            && last_of_next() == "-c"
            && items.next().is_some_and(|script| !self.is_constant(script))
    }

    fn before(&self, index: usize, back: usize) -> &'a str {
        index.checked_sub(back).map_or("\n", |at| self.tokens[at].text)
    }

    /// Whether the token has the same value on every run: it is no name, and nothing is put into
    /// it.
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
            // The owner is a call, as in `require("child_process").exec`.
            dot if accessors.contains(&dot) && self.before(index, 2) == ")" => {
                self.before(index, 3).strip_suffix("child_process").map_or(")", |_| "cp")
            }
            dot if accessors.contains(&dot) => {
                let owner = self.before(index, 2);
                self.aliases.get(owner).copied().unwrap_or(owner)
            }
            _ => self.modules.get(token.text).copied().unwrap_or_default(),
        };
        let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
        let (.., risk) = calls.iter().find(|(owners, names, _)| {
            names.contains(token.text)
                && is_in(names, token.text)
                && (*owners == "*" || is_in(owners, owner))
        })?;
        let (arguments, next) = self.arguments(index + 1)?;
        let is_definition = self.language == Language::JavaScript
            && (next == "{" || arguments.first()?.iter().take(2).any(|token| token.is(":")));
        let is_unrelated = self.language == Language::JavaScript
            && token.text == "exec"
            && owner.is_empty()
            && !self.imports_exec;
        let is_risky = !is_definition
            && !is_unrelated
            && !self.is_in_prose(index)
            && self.is_risky(*risk, token.text, &arguments);
        is_risky.then(|| {
            (format!("`{owner}{}{}`", if owner.is_empty() { "" } else { "." }, token.text), *risk)
        })
    }

    fn is_risky(&self, risk: Risk, name: &str, arguments: &[&[Token]]) -> bool {
        let value = if name == "Function" { arguments.last() } else { arguments.first() };
        let Some(value) = value.filter(|value| !self.is_constant(value)) else {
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
            Risk::ShellOnRequest => {
                (arguments.iter().any(asks_for_shell) || self.starts_shell(value)) && !is_quoted()
            }
            Risk::ObjectsUnless(words) => !mentions(words),
            Risk::Yaml => {
                let loader = arguments.get(1).and_then(|loader| loader.last());
                !self.imports_ruamel
                    && loader.is_none_or(|loader| UNSAFE_LOADERS.contains(&loader.text))
            }
            // What was dumped on the spot is the program's own.
            Risk::Objects => {
                !value.iter().take(3).any(|token| token.is("dumps") || token.is("dump"))
            }
            Risk::Methods => !matches!(value[0].kind, Kind::String { .. }),
            Risk::Code => true,
        }
    }

    /// Splits the arguments of the call that opens at `index`, and gives the token after them too.
    fn arguments(&self, index: usize) -> Option<(Vec<&[Token<'a>]>, &'a str)> {
        let is_any = |token: &Token, texts: &[&str]| texts.iter().any(|text| token.is(text));
        let first = self.tokens.get(index)?;
        // Ruby needs no brackets around the arguments.
        let is_bare = !first.is("(");
        let starts_value = matches!(first.kind, Kind::Name | Kind::String { .. })
            && !is_any(first, &["do", "if", "unless", "then", "end", "and", "or"]);
        if is_bare && !starts_value {
            return None;
        }
        let rest = &self.tokens[index + usize::from(!is_bare)..];
        let ends_bare_call = |token: &Token| {
            token.kind == Kind::Newline || is_any(token, &["if", "unless", "or", "and"])
        };
        let mut arguments = Vec::new();
        let (mut start, mut depth) = (0, 0_usize);
        for (at, token) in rest.iter().enumerate().take(MAX_TOKENS_AHEAD) {
            let closes = is_any(token, &[")", "]", "}"]);
            let ends = depth == 0 && (closes || is_bare && ends_bare_call(token));
            if ends || depth == 0 && token.is(",") {
                let argument = &rest[start..at];
                if argument.iter().any(|token| token.kind != Kind::Newline) {
                    arguments.push(argument);
                }
                start = at + 1;
            }
            if ends {
                return Some((arguments, rest.get(at + 1).map_or("", |next| next.text)));
            }
            depth += usize::from(is_any(token, &["(", "[", "{"]));
            depth -= usize::from(closes);
        }
        arguments.extend(
            rest.get(start..rest.len().min(MAX_TOKENS_AHEAD)).filter(|last| !last.is_empty()),
        );
        Some((arguments, ""))
    }
}
