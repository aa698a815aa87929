mod proposal;

use clap::Subcommand;
use serde_json::json;
use syntaur_core::ops::authority::Effect;
use syntaur_core::policy::{self, Guard, Level, Source};
use syntaur_core::store::claims;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::{files, paths};
use syntaur_core::{Error, PROJECT_DIR, Result};

use crate::app::App;
use crate::output::{DIM, Output, PLAIN, style_of_verdict};
use crate::table::Table;

const SCHEMA_FILE: &str = "hooks.schema.json";

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Write a commented hooks.yaml, with proposals for what the project holds
    Init {
        /// Write your own file, for all projects
        #[arg(long)]
        user: bool,
        /// Print it instead
        #[arg(long)]
        dry_run: bool,
    },
    /// Print the JSON Schema of hooks.yaml, for editors
    Schema,
}

pub fn effect(args: &Args) -> Effect {
    match args.action {
        None | Some(Action::Schema | Action::Init { dry_run: true, .. }) => Effect::Read,
        Some(Action::Init { .. }) => Effect::Administer("writes hooks.yaml"),
    }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    match args.action {
        None => list(app),
        Some(Action::Init { user, dry_run }) => init(app, user, dry_run),
        Some(Action::Schema) => {
            app.out.json(&policy::schema());
            Ok(())
        }
    }
}

fn list(app: &App) -> Result<()> {
    let policy = app.policy();
    let mut rows: Vec<_> = Guard::ALL
        .iter()
        .map(|guard| (guard.id().to_owned(), policy.level_and_source(*guard), guard.finds()))
        .collect();
    for (layer, source) in [(&*policy.user, Source::User), (&policy.project, Source::Project)] {
        for rule in &layer.settings.rules {
            let level = rule.level.min(policy.level(Guard::Rules));
            rows.push((format!("rules/{}", rule.id), (level, source), rule.message.as_str()));
        }
    }
    let file_of = |source| match source {
        Source::Default => None,
        Source::User => Some(&policy.user.path),
        Source::Project => Some(&policy.project.path),
    };
    let mut data = Vec::new();
    for (id, (level, source), _) in &rows {
        data.push(json!({"id": id, "level": level, "source": source, "file": file_of(*source)}));
    }
    app.out.report(&data, || {
        let mut table = Table::new(["GUARD", "LEVEL", "FROM", "FINDS"]);
        for (id, (level, source), finds) in &rows {
            let style = if *level == Level::Off { DIM } else { style_of_verdict(level.verdict()) };
            table.row([
                (id, PLAIN),
                (level.id(), style),
                (json!(source).as_str().unwrap_or_default(), PLAIN),
                (finds, DIM),
            ]);
        }
        let mut text = table.or("");
        for (name, layer) in [("user", &*policy.user), ("project", &policy.project)] {
            if !layer.text.is_empty() {
                text.push(DIM, &format!("{name}: {}", layer.path.display())).line("");
            }
        }
        if policy.is_strict() {
            text.line("strict is on, so warnings are denials.");
        }
        text
    });
    if policy.is_withheld() {
        Output::warn(&policy.distrust_notice(), None);
    }
    policy.require_readable()
}

fn init(app: &App, is_for_user: bool, is_dry_run: bool) -> Result<()> {
    let cwd = paths::resolve(&app.env.cwd);
    let root = Checkout::containing(&cwd).map_or(cwd.into(), |git| git.top);
    let user_dir = policy::user_dir(&app.env);
    let dir = if is_for_user { user_dir.clone() } else { root.join(PROJECT_DIR) };
    let path = dir.join(policy::FILE);
    let text = proposal::text(if is_for_user { None } else { Some(&root) });
    if is_dry_run {
        app.out.report(&json!({"path": path, "text": text}), || text.trim_end().to_owned());
        return Ok(());
    }
    if paths::resolve(&dir) == paths::resolve(&app.env.store_root()) {
        return Err(Error::refused(
            "this folder's .syntaur is the store, which holds no settings",
            "run it in a project, or add --user",
        ));
    }
    if path.symlink_metadata().is_ok() {
        return Err(Error::refused(
            format!("{} exists already", path.display()),
            "add --dry-run to see what would be proposed",
        ));
    }
    if is_for_user {
        files::create_dirs(&dir)?;
    } else {
        claims::context::prepare_project_dir(&root)?;
    }
    let mut batch = files::Batch::default();
    batch.json(&dir.join(SCHEMA_FILE), &policy::schema())?;
    batch.source(&path, &text)?;
    batch.commit()?;
    app.out.report(&json!({"path": path}), || {
        let next = if app.policy().is_withheld() {
            " Its commands run once you have read it and run `syntaur trust`."
        } else {
            ""
        };
        format!("Wrote {}.{next}", path.display())
    });
    Ok(())
}
