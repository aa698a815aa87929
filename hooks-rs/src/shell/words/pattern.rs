//! Shell patterns, as in globs, `case`, `${name%pattern}` and `find -name`.

use crate::effects::holes;
use crate::shell::budget::Budget;
use crate::shell::flow::Status;
use crate::shell::zsh::GROUP;

const MAX_PATTERN_BYTES: usize = 256;

/// A compiled pattern. It holds `None` if it is not understood, like an extended glob.
#[derive(Clone)]
pub struct Pattern(Option<glob::Pattern>);

impl Pattern {
    pub fn new(text: &str) -> Self {
        let is_extended = ["!(", "@(", "+(", "?(", "*("].iter().any(|mark| text.contains(mark));
        if !holes::is_known(text)
            || is_extended
            || text.contains(GROUP)
            || text.len() > MAX_PATTERN_BYTES
        {
            return Self(None);
        }
        let classes = [
            ("[^", "[!"),
            ("[:digit:]", "0-9"),
            ("[:alpha:]", "a-zA-Z"),
            ("[:alnum:]", "a-zA-Z0-9"),
            ("[:upper:]", "A-Z"),
            ("[:lower:]", "a-z"),
            ("[:space:]", " \t\n"),
        ];
        let mut text =
            classes.iter().fold(text.to_owned(), |text, (class, range)| text.replace(class, range));
        while text.contains("**") {
            text = text.replace("**", "*");
        }
        // A bracket that is never closed is an ordinary character.
        Self(
            glob::Pattern::new(&text)
                .or_else(|_| glob::Pattern::new(&glob::Pattern::escape(&text)))
                .ok(),
        )
    }

    pub fn test(&self, text: &str, budget: &Budget) -> Status {
        let matches = |pattern: &glob::Pattern| {
            let is_decidable = holes::is_known(text) || pattern.as_str() == "*";
            let cost = 1 + text.len() * pattern.as_str().len() / 128;
            (is_decidable && budget.spend(cost)).then(|| pattern.matches(text))
        };
        self.0.as_ref().and_then(matches).into()
    }

    /// Whether `text` matches for certain, with each hole taken for an ordinary character.
    pub fn fits(&self, text: &str, budget: &Budget) -> bool {
        self.test(&holes::shown(text), budget) == Status::Ok
    }

    pub fn is_understood(&self) -> bool {
        self.0.is_some()
    }
}
