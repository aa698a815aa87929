//! New stores, missions and assignments, in 0.1.0's formats.

use std::path::Path;

use crate::config;
use crate::document::{Document, markdown, value};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::files::{self, Lock, NewFolder};
use crate::layout::{self, AssignmentDir, MissionDir};
use crate::platform::Access;
use crate::status::Priority;
use crate::store::Store;
use crate::{dependencies, derived, names, paths, playbooks, time};

/// Creates what is missing of the store. Returns whether config.md was written.
pub fn init(store: &Store) -> Result<bool> {
    files::create_dirs(store.root())?;
    files::create_dirs(&store.missions_dir)?;
    let _lock = Lock::acquire(store.root(), store.patience)?;
    store.or_warn(files::remove_leftovers(store.root()));
    let is_new = !store.root().join(config::FILE).exists();
    if is_new {
        write_default_config(&store.env, Some(&store.missions_dir))?;
    }
    playbooks::seed(store)?;
    Ok(is_new)
}

/// A folder in the home is written with `~/`, which stays true when the home moves.
pub fn write_default_config(env: &Env, missions_dir: Option<&Path>) -> Result<()> {
    let root = env.store_root();
    files::create_dirs(&root)?;
    let usual = root.join("missions");
    let dir = missions_dir.filter(|dir| *dir != paths::resolve(&usual)).unwrap_or(&usual);
    let inside = dir.strip_prefix(&env.home).or(dir.strip_prefix(paths::resolve(&env.home)));
    let dir = inside.map_or_else(|_| dir.to_owned(), |inside| Path::new("~").join(inside));
    let missions_dir = dir.to_string_lossy();
    let text = format!(include_str!("../templates/config.md"), dir = value::scalar(&missions_dir));
    files::write(&root.join(config::FILE), &text)
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NewMission<'a> {
    pub title: &'a str,
    pub slug: Option<&'a str>,
    /// A label that groups missions.
    pub workspace: Option<&'a str>,
    pub overview: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NewAssignment<'a> {
    pub title: &'a str,
    pub slug: Option<&'a str>,
    pub priority: Priority,
    pub depends_on: &'a [String],
    pub objective: Option<&'a str>,
    pub criteria: &'a [String],
}

pub fn mission(store: &Store, new: &NewMission) -> Result<MissionDir> {
    mission_with(store, new, |_, _| Ok(()))
}

pub fn assignment(
    store: &Store,
    mission: &MissionDir,
    new: &NewAssignment,
) -> Result<AssignmentDir> {
    store.change(mission, || {
        let title_of =
            |slug: &str| title_in(&mission.assignment(slug).file(layout::ASSIGNMENT), "title");
        let dir = mission.assignment(&names::free_slug(new.title, new.slug, title_of)?);
        require_absent(&dir.path(), "assignment", &dir.slug)?;
        dependencies::check_new(store, &dir, new.depends_on)?;
        write_assignment(store, &dir, new).map(|()| dir)
    })
}

/// A mission of one assignment, both with the same title and slug.
pub fn one_off(store: &Store, new: &NewAssignment) -> Result<AssignmentDir> {
    if !new.depends_on.is_empty() {
        return Err(Error::refused(
            "a one-off is alone in its mission, so it can depend on nothing",
            "leave out --depends-on, or use --mission",
        ));
    }
    let around = NewMission { title: new.title, slug: new.slug, ..NewMission::default() };
    let fill = |dir: &MissionDir, slug: &str| write_assignment(store, &dir.assignment(slug), new);
    let mission = mission_with(store, &around, fill)?;
    Ok(mission.assignment(&mission.slug))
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
    let _lock = Lock::acquire(&store.missions_dir, store.patience)?;
    let title_of = |slug: &str| title_in(&store.mission_dir(slug).file(layout::MISSION), "title");
    let dir = store.mission_dir(&names::free_slug(new.title, new.slug, title_of)?);
    require_absent(&dir.path(), "mission", &dir.slug)?;

    let (slug, now) = (value::scalar(&dir.slug), time::now());
    let label = new.workspace.map(|name| format!("workspace: {}\n", value::scalar(name)));
    let mission = format!(
        include_str!("../templates/mission.md"),
        id = uuid::Uuid::new_v4(),
        slug = slug,
        title = value::quoted(new.title),
        now = now,
        workspace = label.unwrap_or_default(),
        heading = markdown::one_line(new.title),
        overview = prose_or(new.overview, "What will be true when this mission is done, and why?"),
    );
    let agent = format!(include_str!("../templates/agent.md"), slug = slug, now = now);
    let claude = format!(include_str!("../templates/claude.md"), slug = dir.slug);

    store.refuse_secrets(&mission, "")?;
    let folder = NewFolder::new(&dir.path())?;
    for (name, text) in [(layout::MISSION, mission), ("agent.md", agent), ("claude.md", claude)] {
        folder.add(name, text.as_bytes(), Access::Normal)?;
    }
    let hidden =
        store.mission_dir(&folder.path().file_name().unwrap_or_default().to_string_lossy());
    files::create_dirs(&hidden.assignments_path())?;
    fill(&hidden, &dir.slug)?;
    folder.publish()?;
    let _mission_lock = store.lock(&dir)?;
    store.or_warn(derived::refresh(store, &dir));
    Ok(dir)
}

fn write_assignment(store: &Store, dir: &AssignmentDir, new: &NewAssignment) -> Result<()> {
    let (slug, now) = (value::scalar(&dir.slug), time::now());
    let criteria: Vec<String> = if new.criteria.is_empty() {
        ["a result that someone else can check", "another", "the tests that prove it"]
            .map(|placeholder| format!("- [ ] <!-- {placeholder} -->"))
            .into()
    } else {
        new.criteria
            .iter()
            .map(|text| crate::records::criteria::line(text))
            .collect::<Result<_>>()?
    };
    let assignment = format!(
        include_str!("../templates/assignment.md"),
        id = uuid::Uuid::new_v4(),
        slug = slug,
        title = value::quoted(new.title),
        priority = new.priority.id(),
        now = now,
        depends_on = value::list(new.depends_on),
        heading = markdown::one_line(new.title),
        objective = prose_or(new.objective, "The outcome that is wanted, in a few sentences."),
        criteria = criteria.join("\n"),
    );
    store.refuse_secrets(&assignment, "")?;
    let folder = NewFolder::new(&dir.path())?;
    folder.add(layout::ASSIGNMENT, assignment.as_bytes(), Access::Normal)?;
    for name in [layout::PLAN, layout::SCRATCHPAD, layout::HANDOFF, layout::DECISIONS] {
        folder.add(name, blank_record(name, dir, new.title).as_bytes(), Access::Normal)?;
    }
    folder.publish()
}

/// One of the four files beside assignment.md, as it starts out.
pub(crate) fn blank_record(name: &str, dir: &AssignmentDir, title: &str) -> String {
    let (slug, now) = (value::scalar(&dir.slug), time::now());
    match name {
        layout::PLAN => {
            let heading = markdown::one_line(title);
            format!(include_str!("../templates/plan.md"), slug = slug, now = now, heading = heading)
        }
        layout::HANDOFF => format!(include_str!("../templates/handoff.md"), slug = slug, now = now),
        layout::DECISIONS => {
            format!(include_str!("../templates/decision-record.md"), slug = slug, now = now)
        }
        _ => format!(include_str!("../templates/scratchpad.md"), slug = slug, now = now),
    }
}

pub(crate) fn prose_or(text: Option<&str>, placeholder: &str) -> String {
    let text = text.map(markdown::prose).filter(|text| !text.is_empty());
    text.unwrap_or_else(|| format!("<!-- {placeholder} -->"))
}

/// Reads the title of the file at `path`, if it has one.
pub(crate) fn title_in(path: &Path, key: &str) -> Option<String> {
    Document::read(path).ok()?.frontmatter().ok()?.text(key).ok()?
}

pub(crate) fn require_absent(path: &Path, kind: &str, slug: &str) -> Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    Err(Error::refused(
        format!("the {kind} `{slug}` already exists at {}", path.display()),
        "choose another name, or give this one its own --slug",
    ))
}
