//! The globs and patterns of hooks.yaml. The hook starts anew for each call, so whatever is costly
//! to build is built only when a cheaper test cannot decide.

use std::cell::OnceCell;
use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use memchr::memmem;
use regex_automata::meta;
use regex_automata::util::syntax;
use regex_lite::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::file::{List, parsed};

const WILD: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];
const MAX_REGEX_BYTES: usize = 256 << 10;
/// Less text than this is searched sooner than a pattern's literals are worked out.
const PREFILTERED_FROM_BYTES: usize = 256;
/// Fewer lines than this are searched sooner than an automaton is built.
const AUTOMATON_FROM_LINES: usize = 128;

/// As in .gitignore: without a slash it matches a name at any depth, and a folder takes in its files.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub struct Glob {
    text: String,
    is_anchored: bool,
    matcher: OnceLock<Option<GlobMatcher>>,
}

impl Glob {
    fn new(written: &str) -> Result<Self, String> {
        let text = written.trim_start_matches("./").trim_end_matches('/');
        if text.starts_with('!') {
            return Err(format!("`{written}`: a glob cannot be negated; list it under `exclude`"));
        }
        let floating = text.strip_prefix("**/").filter(|rest| !rest.contains('/'));
        let text = floating.unwrap_or(text);
        let glob = Self {
            is_anchored: text.contains('/'),
            text: text.trim_start_matches('/').into(),
            matcher: OnceLock::new(),
        };
        if text.contains(['[', '{', '}', '\\']) {
            glob.build().map_err(|error| error.to_string())?;
        }
        Ok(glob)
    }

    fn build(&self) -> Result<globset::Glob, globset::Error> {
        GlobBuilder::new(&self.text).literal_separator(true).build()
    }

    fn matches(&self, path: &Path) -> bool {
        let path = path.strip_prefix("/").unwrap_or(path);
        let name_or_whole = |above: &'_ Path| {
            self.fits(if self.is_anchored {
                above
            } else {
                above.file_name().unwrap_or_default().as_ref()
            })
        };
        path.ancestors().filter(|above| !above.as_os_str().is_empty()).any(name_or_whole)
    }

    fn fits(&self, path: &Path) -> bool {
        let (text, glob) = (path.to_string_lossy(), self.text.as_str());
        let (Some(first), Some(last)) = (glob.find(WILD), glob.rfind(WILD)) else {
            return text == glob;
        };
        // `**/` may match nothing at all, and so takes its slash with it.
        let (head, wild, tail) =
            (&glob[..first], &glob[first..=last], glob[last + 1..].trim_start_matches('/'));
        let Some(middle) = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)) else {
            return false;
        };
        match wild {
            "*" if !self.is_anchored => true,
            "**" | "**/*"
                if head.ends_with('/')
                    && !glob[last..].contains('/')
                    && (tail.is_empty() || wild != "**") =>
            {
                !middle.is_empty() || !tail.is_empty()
            }
            _ => {
                let matcher =
                    self.matcher.get_or_init(|| Some(self.build().ok()?.compile_matcher()));
                matcher.as_ref().is_some_and(|matcher| matcher.is_match(path))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer, Self::new)
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Globs(List<Glob>);

impl Globs {
    pub fn new(globs: &[&str]) -> Result<Self, String> {
        globs
            .iter()
            .map(|glob| Glob::new(glob))
            .collect::<Result<_, _>>()
            .map(|globs| Self(List(globs)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.0.is_empty()
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.0.0.iter().any(|glob| glob.matches(path))
    }

    /// For `paths`, which stands for every file when it is left out.
    pub fn admits(&self, path: &Path) -> bool {
        self.is_empty() || self.matches(path)
    }
}

impl fmt::Display for Globs {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(
            &self.0.0.iter().map(|glob| glob.text.as_str()).collect::<Vec<_>>().join(", "),
        )
    }
}

/// A regular expression, matched against one line at a time. It cannot backtrack.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub struct Pattern {
    regex: Regex,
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
    pub fn new(text: &str) -> Result<Self, String> {
        let regex = RegexBuilder::new(text).size_limit(MAX_REGEX_BYTES).build();
        let regex = regex
            .map_err(|error| format!("`{text}` is not a pattern that can be used: {error}"))?;
        Ok(Self { regex, literals: OnceLock::new() })
    }

    pub fn is_match(&self, line: &str) -> bool {
        self.regex.is_match(line)
    }

    /// Where each line that matches starts, in order.
    pub fn line_starts(&self, searched: &Searched) -> Vec<usize> {
        let text = searched.text;
        let end_of = |at: usize| {
            memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |end| at + end)
        };
        let literals = (text.len() >= PREFILTERED_FROM_BYTES)
            .then(|| self.literals.get_or_init(|| self.extract_literals()).as_ref());
        let mut starts = Vec::new();
        if let Some(literals) = literals.flatten() {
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
        let automaton = (starts.len() >= AUTOMATON_FROM_LINES).then(|| self.automaton()).flatten();
        starts.retain(|start| {
            let line = &text[*start..end_of(*start)];
            let automaton = automaton.as_ref().filter(|_| line.is_ascii());
            automaton.map_or_else(|| self.is_match(line), |automaton| automaton.is_match(line))
        });
        starts
    }

    /// Slow to build and quick to run. It reads bytes, so it agrees with `regex` only on ASCII.
    fn automaton(&self) -> Option<meta::Regex> {
        let syntax = syntax::Config::new().unicode(false).utf8(false);
        let config = meta::Config::new().utf8_empty(false);
        meta::Builder::new().syntax(syntax).configure(config).build(self.regex.as_str()).ok()
    }

    fn extract_literals(&self) -> Option<Vec<Vec<u8>>> {
        let source = self.regex.as_str().trim_start_matches("(?i)");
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
        fn the_shortcuts_agree_with_globset(glob in r"(a|b|\*|\*\*|\*\.c|a\*|\?)(/(a|b|\*|\*\*|\*\.c|a\.c)){0,2}", path in r"(a|b|ab|a\.c|\.c)(/(a|b|a\.c|\.c)){0,3}") {
            let glob = Glob::new(&glob).unwrap();
            let path = if glob.is_anchored { &path } else { path.rsplit('/').next().unwrap() };
            prop_assert_eq!(glob.fits(path.as_ref()), glob.build().unwrap().compile_matcher().is_match(path));
        }

        #[test]
        fn the_prefilter_loses_no_line(pattern in r"(\(\?i\))?(a|B|ab|\\b|\.|c\*|\(a\|Bc\)|\^|\[ab\]|\[\^a\]|é|\\w){1,4}", text in "[aAbBcé \n]{300}", copies in 1..6_usize) {
            let (pattern, text) = (Pattern::new(&pattern).unwrap(), text.repeat(copies));
            let expected = text.lines().filter(|line| pattern.is_match(line)).count();
            prop_assert_eq!(pattern.line_starts(&Searched::new(&text)).len(), expected);
        }
    }
}
