//! Finishing what killed commands began.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::ops::merge;
use crate::ops::renaming::Renaming;
use crate::ops::snapshots::Restoring;
use crate::store::Store;
use crate::store::intents::Intent;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Step {
    Rename(Renaming),
    Restore(Restoring),
    /// The merge queue of the repository at this path was at work. Its own notes say on what.
    Merge(PathBuf),
}

/// Each step was allowed when it began, so it is finished in the user's name. One that cannot be
/// finished now is a warning, and waits for the next command.
pub fn finish_interrupted(store: &Store) {
    for (intent, step) in Intent::abandoned::<Step>(&store.state) {
        let finish = || {
            let user = store.as_the_user()?;
            match step? {
                Step::Rename(renaming) => renaming.finish(&user),
                Step::Restore(restoring) => restoring.finish(&user),
                Step::Merge(root) => merge::settle(&user, &root),
            }?;
            user.take_warnings().into_iter().for_each(|warning| store.warn(warning));
            intent.finish()
        };
        // A command in a sandbox leaves it to one outside.
        if let Some(error) =
            finish().err().filter(|it| !it.is_busy() && it.forbidden_path().is_none())
        {
            let advice = error.advice().unwrap_or_else(|| "".into());
            store.warn(Error::refused(
                format!("an interrupted command is not finished yet: {error}"),
                advice,
            ));
        }
    }
}
