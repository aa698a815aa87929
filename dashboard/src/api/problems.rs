//! What is wrong in the store's files, each with the page on which to mend it.

use std::path::Path;

use serde::Serialize;
use syntaur_core::Error;
use syntaur_core::format::document::markdown::link_target;
use syntaur_core::model::layout::{DECISIONS, HANDOFF, MEMORIES, PLAN, RESOURCES, SCRATCHPAD};
use syntaur_core::model::mission::Mission;
use syntaur_core::store::Store;
use ts_rs::TS;

use super::common::href;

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

    /// Lists the dependencies that no amount of work would meet.
    pub fn of_dependencies(mission: &Mission) -> Vec<Self> {
        if mission.head.is_archived() {
            return Vec::new();
        }
        let about = |slug: &str, message| Self {
            message,
            mission_slug: Some(mission.dir.slug.clone()),
            assignment_slug: Some(slug.to_owned()),
            href: Some(format!("{}/edit", href(&mission.dir.slug, Some(slug)))),
        };
        let unknown = mission.unknown_dependencies().map(|(work, name)| {
            about(&work.dir.slug, format!("{} depends on `{name}`, which does not exist", work.dir))
        });
        let cycles = mission.cycles().into_iter().map(|cycle| {
            let (name, links) = (&mission.dir.slug, cycle.join(" → "));
            about(cycle[0], format!("the dependencies in `{name}` form a cycle: {links}"))
        });
        unknown.chain(cycles).collect()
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
        let stem = |file: &str| link_target(file.trim_end_matches(".md"));
        let page = match (&names[..], &names_under(store.root())[..]) {
            ([mission, "mission.md"], _) => Some(href(mission, None)),
            ([mission, kind @ (RESOURCES | MEMORIES), file], _) => {
                Some(format!("{}/notes/{kind}/{}", href(mission, None), stem(file)))
            }
            ([mission, "assignments", slug, "assignment.md"], _) => Some(href(mission, Some(slug))),
            ([mission, "assignments", slug, file], _)
                if [PLAN, SCRATCHPAD, HANDOFF, DECISIONS].contains(file) =>
            {
                Some(format!("{}/{}", href(mission, Some(slug)), stem(file)))
            }
            (_, ["playbooks", file]) => Some(format!("/playbooks/{}", stem(file))),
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
