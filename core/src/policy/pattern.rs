//! The patterns of hooks.yaml. The hook starts anew for each call, so whatever is costly to build
//! is built only when there is enough text to repay it.

use std::cell::OnceCell;
use std::sync::OnceLock;

use memchr::memmem;
use regex_automata::Input;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_lite::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::file::parsed;

const MAX_REGEX_BYTES: usize = 256 << 10;
const MAX_PLAIN_BYTES: usize = 200;
/// Below this size, searching the text takes less time than working out a pattern's literals.
const PREFILTERED_FROM_BYTES: usize = 256;
/// Below this size, searching the text takes less time than building an automaton.
const AUTOMATON_FROM_BYTES: usize = 768;

/// A regular expression, matched against one line at a time. It cannot backtrack.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub struct Pattern {
    source: String,
    regex: OnceLock<Regex>,
    /// In lower case. Every match starts with one of them.
    literals: OnceLock<Option<Vec<Vec<u8>>>>,
}

/// A text that several patterns are tried on.
pub struct Searched<'a> {
    text: &'a str,
    lower: OnceCell<Vec<u8>>,
}

impl<'a> Searched<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, lower: OnceCell::new() }
    }
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        if let Some(words) = plain_words(source) {
            let literals = Some(vec![words.as_bytes().to_ascii_lowercase()]).into();
            return Ok(Self { literals, ..Self::sound(source) });
        }
        let regex = compile(source)
            .map_err(|error| format!("`{source}` is not a pattern that can be used: {error}"))?;
        Ok(Self { regex: regex.into(), ..Self::sound(source) })
    }

    /// Takes a pattern that is known to compile, so that compiling can wait until a line may match.
    pub(super) fn sound(source: &str) -> Self {
        Self { source: source.to_owned(), regex: OnceLock::new(), literals: OnceLock::new() }
    }

    pub fn is_match(&self, line: &str) -> bool {
        let compile = || compile(&self.source).expect("it is plain words, or a ready-made rule");
        self.regex.get_or_init(compile).is_match(line)
    }

    /// Returns the offset of each line that matches, in order.
    pub fn line_starts(&self, searched: &Searched) -> Vec<usize> {
        let text = searched.text;
        let end_of = |at: usize| {
            memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |end| at + end)
        };
        let literals = if text.len() >= PREFILTERED_FROM_BYTES {
            Some(self.literals.get_or_init(|| self.extract_literals()))
        } else {
            self.literals.get()
        };
        let mut starts = Vec::new();
        if let Some(Some(literals)) = literals {
            let lower = searched.lower.get_or_init(|| text.as_bytes().to_ascii_lowercase());
            for finder in literals.iter().map(memmem::Finder::new) {
                let mut from = 0;
                while let Some(at) =
                    lower.get(from..).and_then(|rest| finder.find(rest)).map(|at| from + at)
                {
                    starts.push(memchr::memrchr(b'\n', &lower[..at]).map_or(0, |end| end + 1));
                    from = end_of(at) + 1;
                }
            }
            starts.sort_unstable();
            starts.dedup();
        } else {
            let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
            starts
                .extend([0].into_iter().chain(after_newlines).filter(|start| *start < text.len()));
        }
        let line_at = |start: &usize| &text[*start..end_of(*start)];
        let mut bytes = 0;
        for start in &starts {
            bytes += line_at(start).len() + 1;
            if bytes >= AUTOMATON_FROM_BYTES {
                break;
            }
        }
        let mut automaton = if bytes >= AUTOMATON_FROM_BYTES { self.automaton() } else { None };
        starts.retain(|start| {
            let line = line_at(start);
            let automaton = automaton.as_mut().filter(|_| line.is_ascii());
            automaton.and_then(|matches| matches(line)).unwrap_or_else(|| self.is_match(line))
        });
        starts
    }

    /// Builds a matcher that is slow to build and quick to run. It reads bytes, so it agrees with
    /// `regex` only on ASCII.
    fn automaton(&self) -> Option<impl FnMut(&str) -> Option<bool>> {
        let syntax = syntax::Config::new().unicode(false).utf8(false);
        let nfa = thompson::Config::new().utf8(false);
        let dfa = DFA::builder().syntax(syntax).thompson(nfa).build(&self.source).ok()?;
        let mut cache = dfa.create_cache();
        Some(move |line: &str| {
            Some(dfa.try_search_fwd(&mut cache, &Input::new(line).earliest(true)).ok()?.is_some())
        })
    }

    fn extract_literals(&self) -> Option<Vec<Vec<u8>>> {
        let source = self.source.trim_start_matches("(?i)");
        let tree = regex_syntax::ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build()
            .parse(source)
            .ok()?;
        let prefixes = Extractor::new().limit_total(32).extract(&tree);
        let literals = prefixes
            .literals()
            .filter(|_| source.is_ascii())?
            .iter()
            .map(|literal| literal.as_bytes().to_ascii_lowercase());
        Some(literals.collect::<Vec<_>>())
            .filter(|literals| literals.iter().all(|literal| !literal.is_empty()))
    }
}

/// Returns the word or phrase that the pattern consists of, if it is no more than that.
fn plain_words(source: &str) -> Option<&str> {
    let words = source.trim_start_matches("(?i)").trim_start_matches(r"\b").trim_end_matches(r"\b");
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" _-".contains(&byte);
    (!words.is_empty() && source.len() <= MAX_PLAIN_BYTES && words.bytes().all(is_plain))
        .then_some(words)
}

fn compile(source: &str) -> Result<Regex, regex_lite::Error> {
    RegexBuilder::new(source).size_limit(MAX_REGEX_BYTES).build()
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer, Self::new)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_prefilter_loses_no_line(pattern in r"(\(\?i\))?(a|B|ab|\\b|\.|c\*|\(a\|Bc\)|\^|\[ab\]|\[\^a\]|é|\\w){1,4}", text in "[aAbBcé \n]{300}", copies in 1..6_usize) {
            let (pattern, text) = (Pattern::new(&pattern).unwrap(), text.repeat(copies));
            let expected = text.lines().filter(|line| pattern.is_match(line)).count();
            prop_assert_eq!(pattern.line_starts(&Searched::new(&text)).len(), expected);
        }
    }
}
