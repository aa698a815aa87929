//! Which project each piece of work is in, for lists that span several.

use std::collections::{BTreeSet, HashMap};

use crate::error::{Advice, Error, Result};
use crate::model::layout::AssignmentDir;
use crate::model::mission::Mission;
use crate::store::Store;
use crate::store::repositories::{self, Here};

pub struct Projects<'a> {
    repositories: HashMap<&'a AssignmentDir, &'a str>,
    /// The name of each repository that is shown.
    names: HashMap<&'a str, &'a str>,
    only_here: bool,
}

impl<'a> Projects<'a> {
    /// With `only_here`, only the work of the current directory's repository is shown.
    pub fn of(store: &Store, missions: &'a [Mission], only_here: bool) -> Result<Self> {
        let here = only_here.then(|| Here::around(store, &store.env.cwd)).map(|found| {
            found.ok_or_else(|| {
                Error::refused(
                    format!("{} is in no git repository", store.env.cwd.display()),
                    Advice::terminal("leave out --here"),
                )
            })
        });
        let here = here.transpose()?;
        let all = missions.iter().flat_map(repositories::of_each);
        let shown = all.filter_map(|(work, it)| {
            Some((&work.dir, it.filter(|it| here.as_ref().is_none_or(|here| here.is(it)))?))
        });
        let repositories: HashMap<_, _> = shown.collect();
        let distinct: BTreeSet<&str> = repositories.values().copied().collect();
        let name = |full: &'a str| {
            let short = repositories::name(full);
            let is_folder = |it: &str| it.starts_with(['/', '~']);
            let has_namesake = distinct
                .iter()
                .any(|it| *it != full && is_folder(it) && repositories::name(it) == short);
            (full, if is_folder(full) && has_namesake { full } else { short })
        };
        Ok(Self { names: distinct.iter().copied().map(name).collect(), repositories, only_here })
    }

    pub fn shows(&self, work: &AssignmentDir) -> bool {
        !self.only_here || self.repositories.contains_key(work)
    }

    pub fn shows_any_of(&self, mission: &Mission) -> bool {
        !self.only_here || mission.assignments.iter().any(|work| self.shows(&work.dir))
    }

    pub fn name_of(&self, work: &AssignmentDir) -> Option<&'a str> {
        Some(self.names[self.repositories.get(work)?])
    }

    pub fn names_in(&self, mission: &Mission) -> BTreeSet<&'a str> {
        mission.assignments.iter().filter_map(|work| self.name_of(&work.dir)).collect()
    }

    /// With only one project, its name would say nothing.
    pub fn are_several(&self) -> bool {
        self.names.values().min() != self.names.values().max()
    }
}
