//! Giving an assignment another slug, in all the places that name it.

use std::fs;

use serde::{Deserialize, Serialize};

use crate::error::{Advice, Error, IoContext, Result, Thing};
use crate::format::document::Document;
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::layout::{ASSIGNMENT, AssignmentDir, DECISIONS, HANDOFF, PLAN, SCRATCHPAD};
use crate::model::mission::Mission;
use crate::ops::authority::Effect;
use crate::ops::create::require_absent;
use crate::ops::recovery::Step;
use crate::ops::{authority, snapshots};
use crate::store::intents::Intent;
use crate::store::{AssignmentFile, Store, dependencies, usage};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Renaming {
    from: AssignmentDir,
    to: String,
}

impl Renaming {
    /// The branch and the worktree keep their names.
    pub fn plan(store: &Store, dir: &AssignmentDir, slug: &str) -> Result<Self> {
        authority::require(store, &[Effect::Redefine(dir.clone())])?;
        let renaming = Self { from: dir.clone(), to: names::slug_for(slug, Some(slug))? };
        renaming.require_possible(store).map(|()| renaming)
    }

    /// Work with a claim is refused, since its agent knows it by the old name.
    fn require_possible(&self, store: &Store) -> Result<()> {
        let (dir, new) = (&self.from, self.from.mission.assignment(&self.to));
        if new == *dir {
            return Ok(());
        }
        require_absent(&new.path(), Thing::Assignment, &new.slug)?;
        if let Some(claim) = store.state.claim(dir)? {
            let release = format!("run `syntaur release {}` first", dir.as_args());
            let problem =
                format!("cannot rename `{}`: it is claimed by {}", dir.slug, claim.holder());
            return Err(Error::refused(problem, Advice::terminal(release)));
        }
        dependencies::require_acyclic(&new, &Assignment::read(dir)?.depends_on)
    }

    pub fn run(&self, store: &Store) -> Result<AssignmentDir> {
        let _turn = store.lock_assignment(&self.from)?;
        store.change(&self.from.mission, || {
            self.require_possible(store)?;
            if self.to != self.from.slug {
                let intent = Intent::begin(&store.state, &Step::Rename(self.clone()))?;
                self.apply(store).and_then(|()| intent.finish())?;
            }
            Ok(self.from.mission.assignment(&self.to))
        })
    }

    pub(super) fn finish(&self, store: &Store) -> Result<()> {
        store.change(&self.from.mission, || self.apply(store))
    }

    /// Each part can be repeated. The caller holds the mission's lock.
    fn apply(&self, store: &Store) -> Result<()> {
        let (old, new) = (
            &self.from,
            &self.from.mission.assignment(&names::slug_for(&self.to, Some(&self.to))?),
        );
        if !new.path().exists() {
            fs::rename(old.path(), new.path()).cannot("rename", &old.path())?;
        }
        store.state.follow_rename(old, new)?;
        for name in [ASSIGNMENT, PLAN, SCRATCHPAD, HANDOFF, DECISIONS] {
            let key = if name == ASSIGNMENT { "slug" } else { "assignment" };
            let Ok(mut document) = Document::read(&new.file(name)) else { continue };
            if document
                .frontmatter()
                .and_then(|front| front.text(key))
                .is_ok_and(|it| it.as_ref() == Some(&old.slug))
            {
                document.set_text(key, Some(&new.slug))?;
                store.write(document.path(), document.text())?;
            }
        }
        let renamed =
            |slug: &String| if *slug == old.slug { new.slug.clone() } else { slug.clone() };
        for work in Mission::load(store, &old.mission).assignments {
            if work.depends_on.contains(&old.slug) {
                let mut file = AssignmentFile::read(&work.dir)?;
                file.document.set_list(
                    "dependsOn",
                    &work.depends_on.iter().map(renamed).collect::<Vec<_>>(),
                )?;
                file.save(store)?;
            }
        }
        usage::follow_rename(&store.state, &old.to_string(), &new.to_string())?;
        snapshots::follow_rename(store, old, new)
    }
}
