//! Python scripts that can only read and print, such as one that picks a field out of JSON.

use crate::effects::holes;
use crate::language::{self, Kind, Language, Token};
use crate::shell::{Shell, disk};

const MAX_SCRIPT_BYTES: usize = 8 << 10;
/// These modules can neither open a file for writing nor start a program.
const MODULES: &str = "json sys re math collections datetime time itertools functools string \
    textwrap base64 hashlib statistics decimal fractions random csv difflib pprint ast struct \
    unicodedata html tomllib glob";
/// These names lead to code that the script does not show, as does any that starts with `_`.
const ESCAPES: &str = "eval exec getattr globals locals vars breakpoint help modules os \
    builtins bltns codecs";

impl Shell<'_> {
    pub(in crate::shell) fn python_only_reads(&self, script: &str) -> bool {
        if script.len() > MAX_SCRIPT_BYTES
            || !holes::is_known(script)
            || !self.disk.budget.spend(script.len() / 16)
        {
            return false;
        }
        let tokens = language::tokens(Language::Python, script);
        let statements = tokens.split(|token| token.kind == Kind::Newline || token.is(";"));
        (0..tokens.len()).all(|at| is_harmless(&tokens[at..]))
            && statements.flat_map(imports).all(|module| self.is_reading_module(module))
    }

    /// A file of the same name in the working folder would be imported in the module's place.
    fn is_reading_module(&self, module: &str) -> bool {
        let is_missing = |path: &str| self.kind(path) == Some(disk::Kind::Missing);
        MODULES.split(' ').any(|known| known == module)
            && is_missing(&format!("{module}.py"))
            && is_missing(&format!("{module}/__init__.py"))
    }
}

fn is_escape(name: &str) -> bool {
    name.len() > 1 && name.starts_with('_') || ESCAPES.split(' ').any(|known| known == name)
}

/// Judges the first of `tokens`.
fn is_harmless(tokens: &[Token]) -> bool {
    match tokens {
        [dot, method, ..] if dot.is(".") && method.is("open") => false,
        [name, rest @ ..] if name.is("open") => opens_to_read(rest),
        [Token { kind: Kind::Name, text, .. }, ..] => !is_escape(text),
        // An f-string holds code.
        [Token { kind: Kind::String { interpolates: true, .. }, text, .. }, ..] => {
            let mut names = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            !names.any(|name| name == "open" || is_escape(name))
        }
        _ => true,
    }
}

/// Whether `call`, which follows the name `open`, gives no mode or one that only reads.
fn opens_to_read(call: &[Token]) -> bool {
    let mut depth = 0;
    for (at, token) in call.iter().enumerate() {
        depth += i32::from(["(", "[", "{"].iter().any(|mark| token.is(mark)));
        depth -= i32::from([")", "]", "}"].iter().any(|mark| token.is(mark)));
        let is_reading =
            |next: &Token| ["r", "rb", "rt", "encoding", "errors"].contains(&next.text);
        if depth == 0 {
            return at > 0;
        } else if token.is("*") || token.is("**") {
            return false;
        } else if depth == 1 && token.is(",") {
            let is_whole = |end: &Token| [",", ")", "="].iter().any(|mark| end.is(mark));
            let mode = call.get(at + 1..at + 3).unwrap_or_default();
            if !matches!(mode, [next, end] if is_reading(next) && is_whole(end)) {
                return false;
            }
        }
    }
    false
}

/// Lists the top-level modules that a statement imports.
fn imports<'t>(statement: &[Token<'t>]) -> Vec<&'t str> {
    let Some(at) = statement.iter().position(|token| token.is("import")) else { return Vec::new() };
    if let Some(from) = statement[..at].iter().rposition(|token| token.is("from")) {
        return vec![statement[from + 1].text];
    }
    let modules = statement[at + 1..].split(|token| token.is(","));
    modules.filter_map(|module| module.first().map(|name| name.text)).collect()
}
