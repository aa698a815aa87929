//! Git's ignore rules, for files that may not exist yet.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use super::{Checkout, setting};
use crate::sys::env::Env;
use crate::sys::files;

pub struct Ignores<'a> {
    top: &'a Path,
    /// The text that a list of rules is about to have, if it is being changed.
    pending: &'a dyn Fn(&Path) -> Option<String>,
    case: Case,
    lists: Search,
    entered: BTreeSet<PathBuf>,
}

impl<'a> Ignores<'a> {
    pub fn new(env: &Env, git: &'a Checkout, pending: &'a dyn Fn(&Path) -> Option<String>) -> Self {
        let top = &git.top;
        let folds = setting(top, "core.ignoreCase", Some("bool")).is_some_and(|on| on == "true");
        let case = if folds { Case::Fold } else { Case::Sensitive };
        let global = setting(top, "core.excludesFile", Some("path"))
            .map_or_else(|| env.config_home().join("git/ignore"), |file| top.join(file));
        let mut ignores =
            Self { top, pending, case, lists: Search::default(), entered: BTreeSet::new() };
        ignores.add(global, None);
        ignores.add(git.common_dir.join("info/exclude"), None);
        ignores
    }

    fn add(&mut self, list: PathBuf, root: Option<&Path>) {
        let pending = (self.pending)(&list).map(String::into_bytes);
        if let Some(rules) = pending.or_else(|| files::read_bytes(&list).ok()) {
            let _ = self.lists.add_patterns_buffer(&rules, list, root, Ignore::default());
        }
    }

    /// Says whether git ignores `path`. An ignored folder takes all in it along, whatever a later
    /// rule says.
    pub fn is_ignored(&mut self, path: &Path, is_dir: bool) -> bool {
        let Ok(inside) = path.strip_prefix(self.top) else { return false };
        let mut at = PathBuf::new();
        for name in inside {
            let list = self.top.join(&at).join(".gitignore");
            // Git reads no list in the work tree through a link.
            if self.entered.insert(at.clone()) && !list.is_symlink() {
                self.add(list, Some(self.top));
            }
            at.push(name);
            let relative = at.as_os_str().as_encoded_bytes();
            let is_dir = is_dir || at != inside;
            let rule =
                self.lists.pattern_matching_relative_path(relative.into(), Some(is_dir), self.case);
            if rule.is_some_and(|rule| !rule.pattern.is_negative()) {
                return true;
            }
        }
        false
    }
}
