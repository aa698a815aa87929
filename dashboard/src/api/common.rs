//! The small types that several responses share.

use std::path::Path;

use serde::Serialize;
use syntaur_core::Error;
use syntaur_core::format::document::markdown::link_target;
use syntaur_core::model::status::Priority;
use syntaur_core::store::Store;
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

/// A file that cannot be read, or that holds something unknown.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub message: String,
    pub mission_slug: Option<String>,
    pub assignment_slug: Option<String>,
    /// The page on which it can be mended.
    pub href: Option<String>,
}

impl Problem {
    pub fn take_from(store: &Store) -> Vec<Self> {
        store.take_warnings().iter().map(|warning| Self::new(store, warning)).collect()
    }

    fn new(store: &Store, error: &Error) -> Self {
        let path = match error {
            Error::Io { path, .. } | Error::Malformed { path, .. } => path,
            _ => Path::new(""),
        };
        let names_under = |folder: &Path| -> Vec<_> {
            let inside = path.strip_prefix(folder).into_iter().flatten();
            inside.filter_map(|name| name.to_str()).collect()
        };
        let names = names_under(&store.missions_dir);
        let page = match (&names[..], &names_under(store.root())[..]) {
            ([mission, "mission.md"], _) => Some(href(mission, None)),
            ([mission, "assignments", slug, "assignment.md"], _) => Some(href(mission, Some(slug))),
            ([mission, "assignments", slug, file @ ("plan.md" | "scratchpad.md")], _) => {
                Some(format!("{}/{}", href(mission, Some(slug)), file.trim_end_matches(".md")))
            }
            (_, ["playbooks", file]) => {
                Some(format!("/playbooks/{}", link_target(file.trim_end_matches(".md"))))
            }
            _ => None,
        };
        let slug = names.get(2).filter(|_| names[1] == "assignments");
        Self {
            message: error.to_string().replace(&format!("{}/", store.missions_dir.display()), ""),
            mission_slug: names.first().map(|slug| (*slug).to_owned()),
            assignment_slug: slug.map(|slug| (*slug).to_owned()),
            href: page.map(|page| format!("{page}/edit")),
        }
    }
}

/// Returns the address of a mission's page, or of one of its assignments' pages.
pub fn href(mission: &str, assignment: Option<&str>) -> String {
    let rest = assignment.map(|slug| format!("/assignments/{}", link_target(slug)));
    format!("/missions/{}{}", link_target(mission), rest.unwrap_or_default())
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
