//! Risky calls in a shell script, where a call has no brackets.

use super::{Code, MAX_TOKENS_AHEAD, Risk};
use crate::language::Kind;

/// The tokens after which a word is a command's name.
const BEFORE_COMMAND: [&str; 14] =
    ["\n", ";", "&&", "||", "(", "{", "then", "do", "else", "if", "elif", "while", "!", "|"];

impl Code<'_> {
    /// Finds an `eval` or `sh -c` of a variable. `eval "$(tool init)"` passes, because that is how
    /// many tools are set up.
    pub(super) fn shell_risk(&self, index: usize) -> Option<(String, Risk)> {
        let token = &self.tokens[index];
        let is_shell = ["sh", "bash", "zsh"].iter().any(|name| token.is(name))
            && self.tokens.get(index + 1..index + 3)?.iter().map(|flag| flag.text).eq(["-", "c"]);
        let is_eval = token.is("eval") && BEFORE_COMMAND.contains(&self.before(index, 1));
        if !is_shell && !is_eval {
            return None;
        }
        // A shell's script is the one word after `-c`, but `eval` takes all of its words.
        let (skipped, most) = if is_shell { (3, 1) } else { (1, MAX_TOKENS_AHEAD) };
        let mut words = self.tokens[index + skipped..]
            .iter()
            .take(most)
            .take_while(|word| word.kind != Kind::Newline && !word.is(";"))
            .peekable();
        let is_substitution = words.clone().nth(1).is_some_and(|second| second.is("("));
        let first = words.peek()?;
        // `eval)` is a pattern of a `case`, and `eval=` an assignment.
        let is_idiom = first.is("set")
            || first.is(")")
            || first.is("=")
            || first.is("|")
            || first.is("$") && is_substitution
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
