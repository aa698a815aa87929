//! The groups in zsh's globs: alternatives, as in `*.(c|h)`, and qualifiers, as in `*(.N)`.

use super::fields::Field;
use super::globs::some_match;
use crate::effects::holes::{self, UNKNOWN};
use crate::shell::Shell;
use crate::shell::disk::Kind;
use crate::shell::scope::GlobOptions;
use crate::shell::zsh::{END, GROUP, OR};

/// Splits `text` into what is before, in and after its first group.
fn around_group(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(GROUP)?;
    let (inside, after) = rest.split_once(END)?;
    Some((before, inside, after))
}

/// Splits a glob from its qualifiers, which are a last group that has no alternatives.
fn split_qualifiers(text: &str) -> (&str, &str) {
    let last = text.strip_suffix(END).and_then(|text| text.rsplit_once(GROUP));
    last.filter(|(_, inside)| !inside.contains([OR, END])).unwrap_or((text, ""))
}

impl Shell<'_> {
    pub(super) fn expand_zsh_glob(&self, field: &Field) -> Vec<String> {
        let (text, qualifiers) = split_qualifiers(&field.text);
        let (qualifiers, modifiers) = qualifiers.split_once(':').unwrap_or((qualifiers, ""));
        let mut options = self.scope.glob_options;
        options.dotglob |= qualifiers.contains('D');
        let found = holes::is_known(text)
            .then(|| self.alternatives(text, split_qualifiers(&field.pattern()).0, options))
            .flatten();
        let found = match found.map(|found| self.qualified(found, qualifiers)) {
            Some(found) if !found.is_empty() || options.nullglob || qualifiers.contains('N') => {
                found
            }
            _ => vec![some_match(text)],
        };
        let modified = |path: String| match modifiers {
            "" => path,
            _ => self.modified(&path, modifiers).unwrap_or_else(|| UNKNOWN.to_owned()),
        };
        found.into_iter().map(modified).collect()
    }

    fn alternatives(&self, text: &str, pattern: &str, options: GlobOptions) -> Option<Vec<String>> {
        let Some((in_text, in_pattern)) = around_group(text).zip(around_group(pattern)) else {
            return self.matches(text, pattern, options);
        };
        if in_text.1.contains(GROUP) || text.matches(GROUP).count() > 4 {
            return None;
        }
        let with = |(before, _, after): (&str, &str, &str), it: &str| [before, it, after].concat();
        let mut found = Vec::new();
        for (name, wild) in in_text.1.split(OR).zip(in_pattern.1.split(OR)) {
            self.disk.budget.spend(8).then_some(())?;
            found.extend(self.alternatives(
                &with(in_text, name),
                &with(in_pattern, wild),
                options,
            )?);
        }
        found.sort_unstable();
        found.dedup();
        Some(found)
    }

    /// Keeps the paths of the kind that is asked for. Where other qualifiers pick among them, as by
    /// age, one path stands for whichever they pick.
    fn qualified(&self, mut paths: Vec<String>, qualifiers: &str) -> Vec<String> {
        let kinds = [('.', Kind::File), ('/', Kind::Dir), ('@', Kind::Link)];
        let mut letters = qualifiers.chars();
        while let Some(letter) = letters.next().filter(|_| !paths.is_empty()) {
            if let Some((_, kind)) = kinds.into_iter().find(|(mark, _)| *mark == letter)
                && !qualifiers.contains(',')
            {
                paths.retain(|path| {
                    self.locate(path).is_some_and(|at| self.disk.kind_at(&at) == kind)
                });
            } else if matches!(letter, 'o' | 'O') {
                letters.next();
            } else if !matches!(letter, 'N' | 'D' | 'n') {
                return vec![holes::blur(&paths)];
            }
        }
        paths
    }
}
