//! The one way in which commands replace the store's markdown. It keeps credentials out, and keeps
//! what is needed to bring replaced text back.

use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Optional, Result};
use crate::format::document::Document;
use crate::format::names;
use crate::format::secrets::{self, Secret};
use crate::policy::exemptions::{is_allowed, line_around};
use crate::policy::{Guard, Level, Policy};
use crate::store::state::StateDir;
use crate::store::{Store, changes};
use crate::sys::files::{self, Batch};
use crate::sys::paths;
use crate::sys::time::Timestamp;

impl Store {
    /// Adds a file of the store to `batch`. The caller holds the lock that covers it.
    pub fn stage(&self, batch: &mut Batch, path: &Path, text: &str) -> Result<()> {
        // The old text may be one that is being replaced because it is not UTF-8.
        let old = files::read_bytes(path).optional()?.unwrap_or_default();
        let old = String::from_utf8_lossy(&old);
        self.refuse_secrets(text, &old)?;
        batch.source(path, text)?;
        // The log is a safety net, and the change is sound without it.
        let _ = changes::note(&self.state, batch, path, &old, text);
        Ok(())
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        let mut batch = Batch::default();
        self.stage(&mut batch, path, text)?;
        batch.commit()
    }

    /// Refuses a text that has a credential which `old` did not have, at the level of the guard.
    pub(crate) fn refuse_secrets(&self, text: &str, old: &str) -> Result<()> {
        let is_new = |secret: &Secret| {
            secret.is_certain
                && !is_allowed(line_around(text, secret.at), Guard::Secrets, "")
                && !old.contains(&text[secret.value.clone()])
        };
        let Some(secret) = secrets::find_all(text, 0..text.len()).into_iter().find(is_new) else {
            return Ok(());
        };
        let problem = format!("the text holds {}", secret.what);
        match Policy::at(&self.env, &paths::resolve(&self.env.cwd)).level(Guard::Secrets) {
            Level::Off => {}
            Level::Warn => self.warn(Error::refused(problem, "")),
            Level::Ask | Level::Deny => {
                return Err(Error::invalid(
                    format!("{problem}, so it was not saved"),
                    Advice::terminal(
                        "name the credential, and leave out its value; if it is no secret, add \
                     `syntaur:allow secrets` to its line",
                    ),
                ));
            }
        }
        Ok(())
    }

    /// Works like [`Self::refuse_secrets`] on a whole file, and names the line.
    pub(crate) fn refuse_secrets_in(&self, document: &Document) -> Result<()> {
        let text = document.text();
        self.refuse_secrets(text, "").map_err(|error| {
            let first = secrets::find_all(text, 0..text.len()).into_iter().find(|it| it.is_certain);
            let line = files::line_at(text.as_bytes(), first.map_or(0, |secret| secret.at));
            Error::malformed(document.path(), line, error.to_string())
        })
    }
}

impl StateDir {
    /// Copies a file that is about to be replaced whole or deleted, and returns the copy's path.
    pub fn keep_replaced(&self, path: &Path) -> Result<Option<PathBuf>> {
        let Some(bytes) = files::read_bytes(path).optional()? else { return Ok(None) };
        let folder = self.path("replaced");
        self.ensure(&folder)?;
        let name =
            |path: Option<&Path>| path?.file_name().map(|it| it.to_string_lossy().into_owned());
        let copy = folder.join(format!(
            "{}-{}-{}-{}",
            Timestamp::now().strftime("%Y%m%dT%H%M%S"),
            &names::fingerprint(&bytes)[..6],
            name(path.parent()).unwrap_or_default(),
            name(Some(path)).unwrap_or_default(),
        ));
        let mut batch = Batch::default();
        batch.generated(&copy, &secrets::redacted(&String::from_utf8_lossy(&bytes)))?;
        batch.commit().map(|()| Some(copy))
    }
}
