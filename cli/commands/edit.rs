use serde_json::json;
use syntaur_core::Result;
use syntaur_core::model::assignment::Workspace;
use syntaur_core::model::status::Priority;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::fields::{self, Edit, ListEdit};
use syntaur_core::ops::renaming::Renaming;
use syntaur_core::sys::paths;

use crate::app::App;
use crate::args::{self, Subject};

#[derive(clap::Args, Debug)]
#[command(after_help = "An empty value, such as --depends-on '', clears the field.")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    changes: Changes,
}

#[derive(clap::Args, Clone, Debug)]
#[group(required = true, multiple = true)]
struct Changes {
    /// A new title; the slug stays
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// A new objective, or `-` for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    objective: Option<String>,
    /// A new slug; its dependants follow, and its branch keeps its name
    #[arg(long = "slug", value_name = "SLUG")]
    new_slug: Option<String>,
    /// low, medium, high or critical
    #[arg(long, value_parser = args::priority)]
    priority: Option<Priority>,
    /// Replace the tags
    #[arg(long, value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// Add tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    add_tag: Vec<String>,
    /// Remove tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    remove_tag: Vec<String>,
    /// Replace the dependencies
    #[arg(long, value_name = "SLUGS", value_delimiter = ',')]
    depends_on: Option<Vec<String>>,
    /// Add dependencies
    #[arg(long, value_name = "SLUGS", value_delimiter = ',')]
    add_dependency: Vec<String>,
    /// Remove dependencies
    #[arg(long, value_name = "SLUGS", value_delimiter = ',')]
    remove_dependency: Vec<String>,
    /// The repository, as a path or a URL
    #[arg(long)]
    repository: Option<String>,
    /// The folder that the next grab works in
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// The branch that `grab --worktree` uses
    #[arg(long)]
    branch: Option<String>,
    /// The branch that it starts from and is merged into
    #[arg(long, value_name = "BRANCH")]
    parent_branch: Option<String>,
}

fn request(app: &App, changes: Changes) -> Edit {
    let absolute = |text: String| {
        let is_path =
            !text.is_empty() && (!text.contains(':') || text.starts_with(['/', '.', '~']));
        if is_path {
            paths::resolve(&app.env.absolute(text.as_ref())).to_string_lossy().into_owned()
        } else {
            text
        }
    };
    Edit {
        title: changes.title,
        objective: changes.objective,
        priority: changes.priority,
        tags: ListEdit { replace: changes.tags, add: changes.add_tag, remove: changes.remove_tag },
        depends_on: ListEdit {
            replace: changes.depends_on,
            add: changes.add_dependency,
            remove: changes.remove_dependency,
        },
        workspace: Workspace {
            repository: changes.repository.map(absolute),
            worktree_path: changes.workspace.map(absolute),
            branch: changes.branch,
            parent_branch: changes.parent_branch,
        },
    }
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    let dir = args.subject.find(app)?;
    let mut effects = request(app, args.changes.clone()).effects(app.store()?, &dir);
    effects.extend(args.changes.new_slug.as_ref().map(|_| Effect::Redefine(dir)));
    Ok(effects)
}

pub fn run(app: &App, Args { subject, mut changes }: Args) -> Result<()> {
    args::fill_from_pipe([&mut changes.objective])?;
    let store = app.store()?;
    let mut dir = subject.find(app)?;
    let new_slug = changes.new_slug.take();
    let renaming = new_slug.map(|slug| Renaming::plan(store, &dir, &slug)).transpose()?;
    let edit = request(app, changes);
    let before = fields::edit(store, &dir, &edit)?;
    if let Some(renaming) = renaming {
        dir = renaming.run(store)?;
    }
    app.out.report(&json!({"mission": dir.mission.slug, "slug": dir.slug}), || {
        let old_title = edit.title.as_ref().map(|_| format!(" Its title was: {}", before.title));
        format!("Updated {dir}.{}", old_title.unwrap_or_default())
    });
    if edit.workspace.worktree_path.is_some() && matches!(store.state.claim(&dir), Ok(Some(_))) {
        app.out.say("Its current claim keeps its workspace until the next grab.".to_owned());
    }
    Ok(())
}
