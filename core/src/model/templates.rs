//! The texts with which new files start.

use crate::error::Result;
use crate::format::document::{markdown, value};
use crate::model::layout;
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::model::status::Priority;
use crate::sys::time;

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
    pub repository: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NewPlaybook<'a> {
    pub name: &'a str,
    pub slug: Option<&'a str>,
    pub description: Option<&'a str>,
    pub when_to_use: Option<&'a str>,
    pub rules: Option<&'a str>,
}

pub fn config(missions_dir: &str) -> String {
    format!(include_str!("../../templates/config.md"), dir = value::scalar(missions_dir))
}

/// Gives the name and the text of each file of a new mission.
pub fn mission(dir: &MissionDir, new: &NewMission) -> [(&'static str, String); 3] {
    let (slug, now) = (value::scalar(&dir.slug), time::now());
    let label = new.workspace.map(|name| format!("workspace: {}\n", value::scalar(name)));
    let mission = format!(
        include_str!("../../templates/mission.md"),
        id = uuid::Uuid::new_v4(),
        slug = slug,
        title = value::quoted(new.title),
        now = now,
        workspace = label.unwrap_or_default(),
        heading = markdown::one_line(new.title),
        overview = prose_or(new.overview, "What will be true when this mission is done, and why?"),
    );
    let agent = format!(include_str!("../../templates/agent.md"), slug = slug, now = now);
    let claude = format!(include_str!("../../templates/claude.md"), slug = dir.slug);
    [(layout::MISSION, mission), ("agent.md", agent), ("claude.md", claude)]
}

pub fn assignment(dir: &AssignmentDir, new: &NewAssignment) -> Result<String> {
    let (slug, now) = (value::scalar(&dir.slug), time::now());
    let criteria: Vec<String> = if new.criteria.is_empty() {
        ["a result that someone else can check", "another", "the tests that prove it"]
            .map(|placeholder| format!("- [ ] <!-- {placeholder} -->"))
            .into()
    } else {
        new.criteria
            .iter()
            .map(|text| crate::model::records::criteria::line(text))
            .collect::<Result<_>>()?
    };
    Ok(format!(
        include_str!("../../templates/assignment.md"),
        id = uuid::Uuid::new_v4(),
        slug = slug,
        title = value::quoted(new.title),
        priority = new.priority.id(),
        now = now,
        depends_on = value::list(new.depends_on),
        heading = markdown::one_line(new.title),
        objective = prose_or(new.objective, "The outcome that is wanted, in a few sentences."),
        repository = value::optional(new.repository),
        criteria = criteria.join("\n"),
    ))
}

/// Returns the text with which one of the four files beside assignment.md starts out.
pub fn blank_record(name: &str, dir: &AssignmentDir, title: &str) -> String {
    let (slug, now) = (value::scalar(&dir.slug), time::now());
    match name {
        layout::PLAN => {
            let heading = markdown::one_line(title);
            format!(
                include_str!("../../templates/plan.md"),
                slug = slug,
                now = now,
                heading = heading
            )
        }
        layout::HANDOFF => {
            format!(include_str!("../../templates/handoff.md"), slug = slug, now = now)
        }
        layout::DECISIONS => {
            format!(include_str!("../../templates/decision-record.md"), slug = slug, now = now)
        }
        _ => format!(include_str!("../../templates/scratchpad.md"), slug = slug, now = now),
    }
}

pub fn playbook(slug: &str, new: &NewPlaybook) -> String {
    let placeholder = || prose_or(None, "The rules, as short instructions to an agent.");
    format!(
        include_str!("../../templates/playbook.md"),
        name = value::quoted(new.name),
        slug = value::scalar(slug),
        description = value::quoted(new.description.unwrap_or_default()),
        when_to_use = value::optional(new.when_to_use),
        now = time::now(),
        heading = markdown::one_line(new.name),
        rules = new.rules.map_or_else(placeholder, |rules| rules.trim().to_owned()),
    )
}

/// Gives the name and the text of each playbook that a new store has.
pub fn starter_playbooks() -> [(&'static str, String); 6] {
    let now = time::now();
    macro_rules! filled {
        ($($name:literal),*) => {
            [$(($name, format!(include_str!(concat!("../../templates/playbooks/", $name)), now = now))),*]
        };
    }
    filled![
        "commit-discipline.md",
        "keep-records-updated.md",
        "plan-versioning.md",
        "read-before-plan.md",
        "test-before-done.md",
        "workspace-before-code.md"
    ]
}

fn prose_or(text: Option<&str>, placeholder: &str) -> String {
    let text = text.map(markdown::prose).filter(|text| !text.is_empty());
    text.unwrap_or_else(|| format!("<!-- {placeholder} -->"))
}
