//! What a command takes into git's index, and so into the next commit.

use super::Git;
use crate::effects::{Staging, StagingScope};

impl Git<'_, '_, '_> {
    pub(super) fn note_staging(&mut self, verb: &str) {
        let options = self.options;
        let (takes, of_everything) = match verb {
            "add" | "stage" if options.has("-n --dry-run -N --intent-to-add -p --patch") => return,
            "add" | "stage" if options.has("-u --update") => (StagingScope::Tracked, "-u --update"),
            "add" | "stage" if options.has("-f --force") => (StagingScope::Ignored, "-A --all"),
            "add" | "stage" => (StagingScope::Untracked, "-A --all"),
            "commit" => (StagingScope::Tracked, "-a --all"),
            _ => return,
        };
        let named = options.operands.iter().filter_map(|path| self.shell.locate(path));
        let is_everything = options.operands.is_empty() && options.has(of_everything);
        let paths: Vec<_> = named.chain(self.top().filter(|_| is_everything)).collect();
        self.shell.effects.stagings.extend(paths.into_iter().map(|path| Staging { path, takes }));
    }
}
