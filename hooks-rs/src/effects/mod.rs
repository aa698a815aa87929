//! What a call would do, in the same terms for every tool, so that a guard is written once.

mod change;
pub mod patch;

use std::path::{Path, PathBuf};

pub use change::{Change, Replacement};
use syntaur_core::paths::Resolver;

use crate::scene::Scene;

/// Longer than any path that a system accepts.
const MAX_PATH_BYTES: usize = 16 << 10;

/// What a tool was asked to do.
#[derive(Debug)]
pub enum Action {
    /// Every one of `readings` is where the host might take the path to lead.
    File {
        readings: Vec<PathBuf>,
        change: Change,
    },
    /// The text of an `apply_patch` call.
    Patch(String),
    /// It may write, but what cannot be told.
    Opaque,
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Write(Change),
    /// A move is the removal of its source and a write to its destination.
    Remove,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub operation: Operation,
    /// Where it really lands, with links resolved. Guards judge this.
    pub path: PathBuf,
    /// The absolute path as the call gave it.
    pub named: PathBuf,
}

#[derive(Debug, Default)]
pub struct Effects {
    pub files: Vec<Effect>,
    /// Whether the call may do more than is listed.
    pub unchecked: bool,
}

impl Effects {
    pub fn of(scene: &Scene, action: &Action) -> Self {
        let mut effects = Self::default();
        match action {
            Action::File { readings, change } => {
                for path in readings {
                    effects.add(scene.resolver, Operation::Write(change.clone()), path);
                }
            }
            Action::Patch(text) => {
                patch::add_effects(&mut effects, scene.resolver, &scene.origin.cwd, text);
            }
            Action::Opaque => effects.unchecked = true,
            Action::Nothing => {}
        }
        effects
    }

    /// `named` is absolute. Removing a link removes the link, but writing to one writes its target.
    fn add(&mut self, resolver: &Resolver, operation: Operation, named: &Path) {
        if named.as_os_str().len() > MAX_PATH_BYTES {
            self.unchecked = true;
            return;
        }
        let path = match operation {
            Operation::Write(_) => resolver.resolve(named),
            Operation::Remove => resolver.resolve_entry(named),
        };
        self.files.push(Effect { operation, path, named: named.to_owned() });
    }
}
