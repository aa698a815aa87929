//! `clean` and `stash --all`, which take away files that git does not track, the claim among them.

use syntaur_core::PROJECT_DIR;

use super::Git;
use crate::effects::{Extent, Hazard, Operation};
use crate::shell::disk::Kind;
use crate::shell::targets::Link;
use crate::shell::words::pattern::Pattern;

impl Git<'_, '_, '_> {
    pub(super) fn clean(&mut self) {
        let options = self.options;
        let paths = if options.operands.is_empty() { &["."] } else { &options.operands[..] };
        let covers_ours = |kept: &str| {
            kept.contains(PROJECT_DIR)
                || Pattern::new(kept.trim_matches('/')).fits(PROJECT_DIR, &self.shell.disk.budget)
        };
        let is_spared = options.values("-e --exclude").any(covers_ours) && !options.has("-X")
            || paths.iter().any(|path| {
                path.starts_with(':') && covers_ours(path.trim_start_matches([':', '!', '^']))
            });
        let enters_folders = options.has("-d") || !options.operands.is_empty();
        for path in paths.iter().filter(|path| !path.starts_with(':')) {
            let dir = self.shell.record(Operation::Remove, Extent::Within, path, Link::Followed);
            if enters_folders && options.values("-f --force").count() > 1 && !is_spared {
                self.shell.effects.hazards.extend(dir.map(Hazard::CleansNested));
            }
            let tracks_settings =
                || self.shell.kind(&format!("{path}/{PROJECT_DIR}/hooks.yaml")) == Some(Kind::File);
            if options.has("-x -X") && !is_spared && (enters_folders || tracks_settings()) {
                // With -X, git takes an ignored folder whole if a pattern could match anything in
                // it.
                let takes_whole = options.has("-X") && path.starts_with('*');
                self.remove_claim(if takes_whole { "." } else { path });
            }
        }
        self.shell.disk.is_disturbed = true;
    }

    pub(super) fn stash_ignored(&mut self) {
        let paths = match &self.options.operands[..] {
            [] | ["push"] | ["save", ..] => &["."],
            ["list" | "show", ..] => &[][..],
            ["push", paths @ ..] | paths => paths,
        };
        for path in paths {
            self.remove_claim(path);
        }
    }

    /// Removes the context.json in `dir`. Git ignores it, so whatever takes away ignored files
    /// takes it too.
    fn remove_claim(&mut self, dir: &str) {
        let context = format!("{dir}/{PROJECT_DIR}/context.json");
        if self.shell.kind(&context) == Some(Kind::File) {
            self.shell.remove(&context, Extent::Entry);
        }
    }
}
