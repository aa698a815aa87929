//! The globs of hooks.yaml. The hook starts anew for each call, so a matcher is built only when a
//! look at both ends of the path cannot decide.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use globset::GlobBuilder;
use regex_lite::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::file::{List, parsed};

const WILD: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];
/// Only a glob with one of these can be malformed.
const INTRICATE: [char; 4] = ['[', '{', '}', '\\'];

/// As in .gitignore: without a slash it matches a name at any depth, and a folder takes in its files.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub struct Glob {
    text: String,
    is_anchored: bool,
    matcher: OnceLock<Option<Regex>>,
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
        if text.contains(INTRICATE) && choices(text).is_none() {
            glob.build().map_err(|error| error.to_string())?;
        }
        Ok(glob)
    }

    fn build(&self) -> Result<globset::Glob, globset::Error> {
        GlobBuilder::new(&self.text).literal_separator(true).build()
    }

    /// Globset's own matcher takes longer to build than a whole call does. Its expression is over
    /// bytes, so this one is to be given each byte as a character.
    fn compile(&self) -> Option<Regex> {
        let glob = self.build().ok()?;
        let expression = glob.regex().trim_start_matches("(?-u)");
        RegexBuilder::new(expression).dot_matches_new_line(true).build().ok()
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
        let path = path.to_string_lossy();
        let by_ends = |glob: &str| fits_by_its_ends(glob, self.is_anchored, &path);
        let decided = match choices(&self.text) {
            Some(mut globs) => globs.try_fold(false, |fits, glob| Some(fits || by_ends(&glob)?)),
            None => by_ends(&self.text),
        };
        decided.unwrap_or_else(|| {
            let bytes: String = path.bytes().map(char::from).collect();
            let matcher = self.matcher.get_or_init(|| self.compile());
            matcher.as_ref().is_some_and(|matcher| matcher.is_match(&bytes))
        })
    }
}

/// Expands a glob such as `*.{js,ts}` into one glob for each extension.
fn choices(glob: &str) -> Option<impl Iterator<Item = String>> {
    let (stem, list) = glob.strip_suffix('}')?.split_once(".{")?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
    (!stem.contains(INTRICATE) && list.split(',').all(is_word))
        .then(|| list.split(',').map(move |extension| format!("{stem}.{extension}")))
}

/// Matches `path` by the glob's literal start and end. Returns `None` if what lies between them
/// would have to decide.
fn fits_by_its_ends(glob: &str, is_anchored: bool, path: &str) -> Option<bool> {
    let (Some(first), Some(last)) = (glob.find(WILD), glob.rfind(WILD)) else {
        return Some(path == glob);
    };
    // `**/` may match nothing at all, and so takes its slash with it.
    let tail = glob[last + 1..].trim_start_matches('/');
    let (head, wild) = (&glob[..first], &glob[first..=last]);
    let Some(middle) = path.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)) else {
        return Some(false);
    };
    let spans_folders = head.ends_with('/') && !glob[last..].contains('/');
    match wild {
        "*" if !is_anchored => Some(true),
        "**" | "**/*" if spans_folders && (tail.is_empty() || wild != "**") => {
            Some(!middle.is_empty() || !tail.is_empty())
        }
        _ => None,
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

    /// Works like [`Self::matches`], but an empty list stands for every file, as an omitted `paths`
    /// does.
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn matching_agrees_with_globset(glob in r"(a|b|é|\*|\*\*|\*\.c|a\*|\?|\*\.\{c,é\}|\[!a\])(/(a|b|\*|\*\*|\*\.c|a\.c|é\*|\[a-b\]\?|\{a,\}b|\*\.\{c,d\})){0,2}", path in "(a|b|ab|é|a\\.c|\\.c|a\\.é)(/(a|b|ab|a\\.c|\\.c|é\n)){0,3}") {
            let glob = Glob::new(&glob).unwrap();
            let path = if glob.is_anchored { &path } else { path.rsplit('/').next().unwrap() };
            prop_assert_eq!(glob.fits(path.as_ref()), glob.build().unwrap().compile_matcher().is_match(path));
        }
    }
}
