//! New stores, missions and assignments, in 0.1.0's formats.

use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Result, Thing};
use crate::format::document::{Document, markdown, value};
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::layout::{self, AssignmentDir, MissionDir};
use crate::model::mission::{Mission, MissionHead};
use crate::model::mission_plan::MissionPlan;
use crate::model::templates;
use crate::model::templates::{NewAssignment, NewMission, blank_record};
use crate::ops;
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::store::derived::Shows;
use crate::store::notes::NoteKind;
use crate::store::{Store, config, dependencies, derived};
use crate::sys::env::Env;
use crate::sys::files::{self, Lock, NewFolder};
use crate::sys::platform::Access;
use crate::sys::{paths, time};

/// Creates what is missing of the store. Returns whether config.md was written.
pub fn init(store: &Store) -> Result<bool> {
    files::create_dirs(store.root())?;
    files::create_dirs(&store.missions_dir)?;
    let _lock = Lock::acquire(store.root(), store.lock_wait)?;
    store.or_warn(files::remove_leftovers(store.root()));
    let is_new = !store.root().join(config::FILE).exists();
    if is_new {
        write_default_config(&store.env, Some(&store.missions_dir))?;
    }
    ops::playbooks::seed(store)?;
    Ok(is_new)
}

/// Writes the default config.md. A folder in the home is written with `~/`, which stays true when
/// the home moves.
pub fn write_default_config(env: &Env, missions_dir: Option<&Path>) -> Result<()> {
    let root = env.store_root();
    files::create_dirs(&root)?;
    let usual = root.join("missions");
    let dir = missions_dir.filter(|dir| *dir != paths::resolve(&usual)).unwrap_or(&usual);
    let inside = dir.strip_prefix(&env.home).or(dir.strip_prefix(paths::resolve(&env.home)));
    let dir = inside.map_or_else(|_| dir.to_owned(), |inside| Path::new("~").join(inside));
    files::write(&root.join(config::FILE), &templates::config(&dir.to_string_lossy()))
}

pub fn mission(store: &Store, new: &NewMission) -> Result<MissionDir> {
    mission_with(store, new, |_, _| Ok(()))
}

pub fn assignment(
    store: &Store,
    mission: &MissionDir,
    new: &NewAssignment,
) -> Result<AssignmentDir> {
    store.change_showing(mission, || {
        let title_of =
            |slug: &str| title_in(&mission.assignment(slug).file(layout::ASSIGNMENT), "title");
        let dir = mission.assignment(&names::free_slug(new.title, new.slug, title_of)?);
        require_absent(&dir.path(), Thing::Assignment, &dir.slug)?;
        dependencies::check_new(store, &dir, new.depends_on)?;
        write_assignment(store, &dir, new).map(|()| (dir.clone(), Shows::InEditedWork(dir)))
    })
}

/// Creates a mission of one assignment, both with the same title and slug.
pub fn one_off(store: &Store, new: &NewAssignment) -> Result<AssignmentDir> {
    if !new.depends_on.is_empty() {
        return Err(Error::invalid(
            "a one-off is alone in its mission, so it can depend on nothing",
            Advice::terminal("leave out --depends-on, or use --mission"),
        ));
    }
    let around = NewMission { title: new.title, slug: new.slug, ..NewMission::default() };
    let fill = |dir: &MissionDir, slug: &str| write_assignment(store, &dir.assignment(slug), new);
    let mission = mission_with(store, &around, fill)?;
    Ok(mission.assignment(&mission.slug))
}

/// What the caller has to say of a planned mission, besides the plan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Planning<'a> {
    /// An empty title, or no overview, stands for the plan's.
    pub mission: NewMission<'a>,
    pub repository: Option<&'a str>,
    pub dry_run: bool,
}

/// Creates a mission with all the assignments of the plan, or nothing. Returns it as it is, or in a
/// dry run would be.
pub fn from_plan(store: &Store, document: &Document, request: &Planning) -> Result<Mission> {
    let plan = MissionPlan::parse(document)?;
    store.refuse_secrets_in(document)?;
    let title = if request.mission.title.is_empty() { &plan.title } else { request.mission.title };
    let new = NewMission {
        title,
        overview: request.mission.overview.or(Some(&plan.overview)),
        ..request.mission
    };
    let each = || {
        plan.assignments.iter().map(|planned| (&planned.slug, planned.as_new(request.repository)))
    };
    if !request.dry_run {
        let fill = |dir: &MissionDir, _: &str| {
            each().try_for_each(|(slug, new)| write_assignment(store, &dir.assignment(slug), &new))
        };
        return Ok(Mission::load(store, &mission_with(store, &new, fill)?));
    }
    let dir = free_mission_dir(store, &new)?;
    let unwritten = |(slug, new): (&String, NewAssignment)| {
        let work = dir.assignment(slug);
        let text = Document::parse(document.path(), templates::assignment(&work, &new)?)?;
        Assignment::parse(work, &text)
    };
    let mut assignments = each().map(unwritten).collect::<Result<Vec<_>>>()?;
    assignments.sort_by(|one, other| one.dir.slug.cmp(&other.dir.slug));
    let head = MissionHead { title: title.to_owned(), ..MissionHead::default() };
    Ok(Mission { dir, head, assignments, unreadable: Vec::new() })
}

fn free_mission_dir(store: &Store, new: &NewMission) -> Result<MissionDir> {
    let title_of = |slug: &str| title_in(&store.mission_dir(slug).file(layout::MISSION), "title");
    let dir = store.mission_dir(&names::free_slug(new.title, new.slug, title_of)?);
    require_absent(&dir.path(), Thing::Mission, &dir.slug).map(|()| dir)
}

/// `fill` gets the mission's folder before anyone can see it, and the slug that it will have.
fn mission_with(
    store: &Store,
    new: &NewMission,
    fill: impl FnOnce(&MissionDir, &str) -> Result<()>,
) -> Result<MissionDir> {
    // A bad title is refused before anything is made.
    names::slug_for(new.title, new.slug)?;
    files::create_dirs(&store.missions_dir)?;
    let _lock = Lock::acquire(&store.missions_dir, store.lock_wait)?;
    let dir = free_mission_dir(store, new)?;

    let folder = NewFolder::new(&dir.path())?;
    for (name, text) in templates::mission(&dir, new) {
        store.refuse_secrets(&text, "")?;
        folder.add(name, text.as_bytes(), Access::Normal)?;
    }
    let hidden =
        store.mission_dir(&folder.path().file_name().unwrap_or_default().to_string_lossy());
    files::create_dirs(&hidden.assignments_path())?;
    fill(&hidden, &dir.slug)?;
    folder.publish()?;
    let _mission_lock = store.lock(&dir)?;
    store.or_warn(derived::refresh(store, &dir, &Shows::Anywhere));
    Ok(dir)
}

fn write_assignment(store: &Store, dir: &AssignmentDir, new: &NewAssignment) -> Result<()> {
    write_assignment_with(store, dir, new, |_| Ok(()))
}

/// `fill` gets assignment.md before anyone can see it. The caller holds the mission's lock.
pub(super) fn write_assignment_with(
    store: &Store,
    dir: &AssignmentDir,
    new: &NewAssignment,
    fill: impl FnOnce(&mut Document) -> Result<()>,
) -> Result<()> {
    let mut document =
        Document::parse(&dir.file(layout::ASSIGNMENT), templates::assignment(dir, new)?)?;
    fill(&mut document)?;
    let assignment = document.text();
    store.refuse_secrets(assignment, "")?;
    let folder = NewFolder::new(&dir.path())?;
    folder.add(layout::ASSIGNMENT, assignment.as_bytes(), Access::Normal)?;
    for name in [layout::PLAN, layout::SCRATCHPAD, layout::HANDOFF, layout::DECISIONS] {
        folder.add(name, blank_record(name, dir, new.title).as_bytes(), Access::Normal)?;
    }
    folder.publish()
}

/// Reads the title of the file at `path`, if it has one.
pub(crate) fn title_in(path: &Path, key: &str) -> Option<String> {
    Document::read(path).ok()?.frontmatter().ok()?.text(key).ok()?
}

pub(super) fn require_absent(path: &Path, kind: Thing, slug: &str) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(Error::AlreadyExists { kind, name: slug.to_owned(), path: path.to_owned() }),
        Err(_) => Ok(()),
    }
}

/// Adds a resource or a memory to the mission, and returns its path.
pub fn note(store: &Store, mission: &MissionDir, new: &NewNote) -> Result<PathBuf> {
    authority::require(store, &[Effect::SharedNote(mission.clone())])?;
    let source = match (store.actor(), new.source_assignment) {
        (actor, _) if !actor.is_agent => "human".to_owned(),
        (_, Some(slug)) => authority::author(store, &mission.assignment(slug)),
        (actor, None) => actor.name.clone(),
    };
    let now = time::now();
    let links = format!(
        "sourceAssignment: {}\nrelatedAssignments:{}\n",
        value::optional(new.source_assignment),
        value::list(new.related)
    );
    let times = format!("created: \"{now}\"\nupdated: \"{now}\"\n");
    let (kind, keys) = match new.details {
        Details::Resource { category, url } => {
            let (category, url) = (value::scalar(category), value::optional(url));
            (NoteKind::Resource, format!("category: {category}\nsourceUrl: {url}\n{links}{times}"))
        }
        Details::Memory { scope, tags } => {
            let (scope, tags) = (value::scalar(scope), value::list(tags));
            (NoteKind::Memory, format!("{links}scope: {scope}\n{times}tags:{tags}\n"))
        }
    };
    let (name, source) = (value::scalar(new.name), value::scalar(&source));
    let body = format!("# {}\n\n{}", markdown::one_line(new.name), new.text.trim());
    let text = format!(
        "---\ntype: {}\nname: {name}\nsource: {source}\n{keys}---\n\n{}\n",
        kind.thing(),
        body.trim_end()
    );
    let folder = mission.file(kind.folder());
    let path_of = |slug: &str| folder.join(format!("{slug}.md"));
    store.change_showing(mission, || {
        let slug = names::free_slug(new.name, new.slug, |slug| title_in(&path_of(slug), "name"))?;
        let path = path_of(&slug);
        require_absent(&path, kind.thing(), &slug)?;
        files::create_dirs(&folder)?;
        store.write(&path, &text).map(|()| (path, Shows::InNotes))
    })
}

#[derive(Clone, Copy, Debug)]
pub struct NewNote<'a> {
    pub name: &'a str,
    pub slug: Option<&'a str>,
    pub text: &'a str,
    pub source_assignment: Option<&'a str>,
    pub related: &'a [String],
    pub details: Details<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Details<'a> {
    Resource { category: &'a str, url: Option<&'a str> },
    Memory { scope: &'a str, tags: &'a [String] },
}
