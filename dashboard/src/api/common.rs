//! The small types that several responses share.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use syntaur_core::format::document::markdown::link_target;
use syntaur_core::model::status::Priority;
use syntaur_core::ops::shown::Shown;
use syntaur_core::store::sessions::Liveness;
use syntaur_core::sys::time::Timestamp;
use ts_rs::TS;

use crate::call::Outcome;
use crate::failure::Failure;

/// RFC 3339, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct Time(#[ts(type = "string")] pub Timestamp);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Pulse {
    Live,
    Quiet,
    Ended,
}

impl From<Liveness> for Pulse {
    fn from(liveness: Liveness) -> Self {
        match liveness {
            Liveness::Live => Self::Live,
            Liveness::Quiet => Self::Quiet,
            Liveness::Ended => Self::Ended,
        }
    }
}

/// What a page showed of an assignment when the user acted on it.
#[derive(Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Seen {
    /// The session that was at work on it, if one was.
    session: Option<String>,
    #[ts(as = "Option<String>")]
    updated: Option<Timestamp>,
    commit: Option<String>,
}

impl Seen {
    pub fn shown(&self) -> Shown<'_> {
        let (session, commit) = (self.session.as_deref(), self.commit.as_deref());
        Shown { session, updated: self.updated, commit }
    }
}

/// Returns the address of a mission's page, or of one of its assignments' pages.
pub fn href(mission: &str, assignment: Option<&str>) -> String {
    let rest = assignment.map(|slug| format!("/assignments/{}", link_target(slug)));
    format!("/missions/{}{}", link_target(mission), rest.unwrap_or_default())
}

pub fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}

/// Sorts the first `count` by `key` and drops the others, without sorting those.
pub fn keep_first<T, K: Ord>(all: &mut Vec<T>, count: usize, key: impl Fn(&T) -> K) {
    if count < all.len() {
        all.select_nth_unstable_by_key(count, &key);
        all.truncate(count);
    }
    all.sort_unstable_by_key(key);
}

/// Returns a form's text field, trimmed, unless it was left blank.
pub fn given(text: Option<&String>) -> Option<&str> {
    text.map(|text| text.trim()).filter(|text| !text.is_empty())
}

pub fn priority(text: &str) -> Outcome<Priority> {
    let unknown = || Failure::bad_request(format!("`priority` must be {}", Priority::CHOICES));
    Priority::parse(text).ok_or_else(unknown)
}
