use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use syntaur_core::format::names::shell_path;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::ops::authority::{Effect, Privilege};
use syntaur_core::ops::claims::GrabRequest;
use syntaur_core::ops::create;
use syntaur_core::store::claims::Locator;
use syntaur_core::sys::paths::{self, Resolver};
use syntaur_core::{Error, Result, ops};
use syntaur_install as install;
use syntaur_install::adapters::{self, Adapter, Site, Work, registry};
use syntaur_install::{Place, Plan};

use super::install_plugin::Consent;
use crate::app::App;
use crate::args::Owner;
use crate::installing;
use crate::output::Text;

#[derive(clap::Args, Debug)]
#[command(
    after_help = "The files go in the current directory. --assignment also reserves that work here."
)]
pub struct Args {
    /// The host [default, with --remove: all]
    #[arg(required_unless_present = "remove", ignore_case = true, value_parser = adapter_parser())]
    framework: Option<Adapter>,
    #[command(flatten)]
    owner: Owner,
    /// Replace files of the adapter's names that it did not write, such as 0.1.0's
    #[arg(long)]
    force: bool,
    /// Take the adapter out, and give back the files as they were
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    consent: Consent,
}

fn adapter_parser() -> impl TypedValueParser<Value = Adapter> {
    PossibleValuesParser::new(Adapter::ALL.map(|it| it.host().id()))
        .try_map(|id| Adapter::from_id(&id).ok_or("no such host"))
}

pub fn effect(args: &Args) -> Effect {
    if args.remove && !args.consent.dry_run {
        return Effect::Privileged(Privilege::RemoveHook);
    }
    args.consent.effect_of_installing()
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let _installing = installing::lock(app)?;
    let project = &app.env.cwd;
    let site = args.framework.map(|adapter| Site { adapter, project: project.clone() });
    match site {
        Some(site) if !args.remove => set_up(app, args, &site),
        Some(site) => remove(app, args, &[site]),
        None => remove(app, args, &registry::in_project(&app.env, project)),
    }
}

fn set_up(app: &App, args: &Args, site: &Site) -> Result<()> {
    let (env, store) = (&app.env, app.store()?);
    if paths::resolve(&env.home).starts_with(&site.project)
        || site.project.starts_with(paths::resolve(store.root()))
    {
        let message = format!("{} is not a project", site.project.display());
        return Err(Error::refused(message, "run this in the folder that the agent works in"));
    }
    let is_named = args.owner.assignment.is_some() || args.owner.mission.is_some();
    let dir = if is_named { Some(args.owner.find(app)?) } else { None };
    let agent = Some(site.adapter.host().id());
    let request = GrabRequest { agent, unbound: true, ..GrabRequest::default() };
    let wanted = dir.as_ref().filter(|dir| !is_claimed_here(app, dir));
    if let Some(dir) = wanted {
        require_here(site, dir, &ops::claims::check_grab(store, dir, &request)?)?;
    }

    let mut plan = Plan::default();
    let work = dir.as_ref().map(|dir| Work { dir, is_newly_reserved: wanted.is_some() });
    site.install(&installing::setup(app)?, &mut plan, work, args.force)?;
    let mut left = site.advice(
        &installing::setup(app)?,
        &mut plan,
        &args.consent.options(Place::default(), false),
    )?;
    left.extend(plan.left.iter().map(|line| format!("{line}.")).chain(install::path_problem(env)));
    let mut changes = plan.describe();
    changes.extend(wanted.map(|dir| format!("reserve {dir} for the next session here")));
    if !args.consent.dry_run {
        // The hook never creates the store.
        if !store.root().is_dir() {
            create::init(store)?;
        }
        if let Some(dir) = wanted {
            ops::claims::grab(store, dir, &request)?;
        }
        plan.apply()?;
    }
    let unchanged = format!("The {site} is up to date; nothing was changed.");
    report(app, args, &changes, &left, unchanged);
    Ok(())
}

fn is_claimed_here(app: &App, dir: &AssignmentDir) -> bool {
    let Ok(store) = app.store() else { return false };
    let locator = Locator { env: &app.env, state: &store.state, resolver: &Resolver::default() };
    let recorded = store.state.claim(dir).ok().flatten().map(|claim| claim.workspace);
    locator.search_path(&[&app.env.cwd]).any(|folder| {
        recorded.as_ref() == Some(&folder)
            || locator
                .in_folder(&folder, None)
                .is_some_and(|found| found.assignment.as_ref() == Ok(dir))
    })
}

fn require_here(site: &Site, dir: &AssignmentDir, workspace: &Path) -> Result<()> {
    if site.project.starts_with(workspace) {
        return Ok(());
    }
    Err(Error::refused(
        format!("the workspace of `{}` is {}", dir.slug, workspace.display()),
        format!(
            "run this there, or first move the work here: `syntaur grab {} --workspace {}`",
            dir.as_args(),
            shell_path(&site.project)
        ),
    ))
}

fn remove(app: &App, args: &Args, sites: &[Site]) -> Result<()> {
    let (plan, mut reserved) = adapters::removal(&app.env, &app.env.cwd, sites)?;
    // Once a session has taken the work, it is no longer the adapter's to drop.
    reserved.retain(|dir| {
        let claim = app.store().ok().and_then(|store| store.state.claim(dir).ok().flatten());
        claim.is_some_and(|claim| {
            claim.session_id.is_none()
                && !claim.launched
                && app.env.cwd.starts_with(&claim.workspace)
        })
    });
    let mut changes = plan.describe();
    changes.extend(reserved.iter().map(|dir| format!("release {dir}")));
    if !args.consent.dry_run {
        plan.apply()?;
        reserved.iter().try_for_each(|dir| ops::claims::release(app.store()?, dir))?;
    }
    report(app, args, &changes, &[], "There is no adapter to remove here.".to_owned());
    Ok(())
}

fn report(app: &App, args: &Args, changes: &[String], left: &[String], unchanged: String) {
    let dry_run = args.consent.dry_run;
    app.out.report(&json!({"dryRun": dry_run, "changes": changes, "nextSteps": left}), || {
        let mut text = Text::from(match (changes.is_empty(), dry_run) {
            (true, _) => unchanged,
            (false, true) => "This would:".to_owned(),
            (false, false) => "Done. These steps were taken:".to_owned(),
        });
        text.indented(&changes.join("\n"));
        installing::list_next_steps(&mut text, left);
        text
    });
}
