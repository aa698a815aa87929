//! Pathname expansion.

use super::fields::Field;
use super::pattern::Pattern;
use crate::effects::holes::{self, ANY, NAME};
use crate::shell::Shell;
use crate::shell::budget::MAX_EXPANSION;
use crate::shell::disk::Kind;
use crate::shell::flow::Status;
use crate::shell::scope::GlobOptions;
use crate::shell::zsh::{self, GROUP};

/// Makes one path that stands for whatever `glob` matches.
pub fn some_match(glob: &str) -> String {
    let wild = glob.find(['*', '?', '[', '(', GROUP]);
    let Some((known, rest)) = wild.map(|at| glob.split_at(at)) else { return glob.to_owned() };
    format!("{known}{}", if rest.contains('/') { ANY } else { NAME })
}

impl Shell<'_> {
    pub(super) fn expand_glob(&self, field: Field) -> Vec<String> {
        let options = self.scope.glob_options;
        if options.noglob {
            return vec![zsh::as_written(&field.text)];
        } else if field.text.contains(GROUP) {
            return self.expand_zsh_glob(&field);
        }
        let is_wild =
            field.text.contains(['*', '?']) || field.text.len() > 1 && field.text.contains('[');
        if !field.has_wildcards() || !is_wild || !holes::is_known(&field.text) {
            return vec![field.text];
        }
        match self.matches(&field.text, &field.pattern(), options) {
            Some(found) if found.is_empty() && !options.nullglob => {
                vec![field.text]
            }
            Some(found) => {
                if holes::base_name(&field.text) == "*"
                    && let Some(first) = found.first()
                {
                    self.disk.whole_folders.borrow_mut().insert(first.clone());
                }
                found
            }
            None => vec![some_match(&field.text)],
        }
    }

    /// Lists the paths that match. Returns `None` if there are too many entries to look at, or the
    /// pattern is not understood.
    pub(super) fn matches(
        &self,
        text: &str,
        pattern: &str,
        options: GlobOptions,
    ) -> Option<Vec<String>> {
        let mut found = vec![String::new()];
        let mut levels = text.split('/').zip(pattern.split('/')).peekable();
        while let Some((name, pattern)) = levels.next() {
            let slash = if levels.peek().is_some() { "/" } else { "" };
            if pattern == glob::Pattern::escape(name) {
                found = found.into_iter().map(|dir| format!("{dir}{name}{slash}")).collect();
                if slash.is_empty() {
                    found.retain(|path| {
                        self.locate(path)
                            .is_some_and(|path| self.disk.kind_at(&path) != Kind::Missing)
                    });
                }
                continue;
            }
            let is_recursive =
                name == "**" && (options.globstar || self.is_zsh() && !slash.is_empty());
            let wanted = Some(Pattern::new(pattern)).filter(Pattern::is_understood)?;
            let mut dirs = std::mem::take(&mut found);
            let mut seen = 0;
            while let Some(dir) = dirs.pop() {
                for (entry, kind) in self.disk.list(&self.absolute(&dir))? {
                    seen += 1;
                    let is_hidden =
                        entry.starts_with('.') && !name.starts_with('.') && !options.dotglob;
                    if is_hidden || wanted.test(&entry, &self.disk.budget) != Status::Ok {
                        continue;
                    }
                    let path = format!("{dir}{entry}");
                    if is_recursive && kind == Kind::Dir {
                        dirs.push(format!("{path}/"));
                    }
                    if slash.is_empty() || !is_recursive && self.kind(&path) == Some(Kind::Dir) {
                        found.push(path + slash);
                    }
                }
                if is_recursive && !slash.is_empty() {
                    found.push(dir);
                }
                if seen > MAX_EXPANSION {
                    self.disk.budget.fall_short();
                    return None;
                }
            }
        }
        found.sort_unstable();
        Some(found)
    }
}
