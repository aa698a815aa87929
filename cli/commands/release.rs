use serde_json::json;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::claims::Remnant;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::Subject;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
}

pub fn effect(app: &App, args: &Args) -> Effect {
    Effect::Release(find(app, args).ok())
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let report = |dir: &AssignmentDir, line: String| {
        app.out.report(&json!({"mission": dir.mission.slug, "slug": dir.slug}), || line);
    };
    let is_named = args.subject.slug().is_some();
    let remnant = if is_named { None } else { ops::claims::release_remnant(store)? };
    match remnant {
        Some(Remnant::Lost(claim)) => {
            let (dir, holder) = (&claim.assignment, claim.holder());
            report(dir, format!("Let go of {dir}, which was taken over by {holder}."));
        }
        Some(Remnant::Finished(dir)) => report(&dir, format!("Lifted the boundary of {dir}.")),
        Some(Remnant::Stranded(path)) => app.out.report(&json!({"lifted": path}), || {
            format!("Lifted the boundary around {}.", path.display())
        }),
        Some(Remnant::DamagedContext(path)) => app.out.report(&json!({"removed": path}), || {
            format!("Cleared the damaged claim in {}.", path.display())
        }),
        None => {
            let dir = find(app, args)?;
            ops::claims::release(store, &dir)?;
            report(&dir, format!("Released {dir}."));
        }
    }
    Ok(())
}

/// Finds the assignment, even if its folder is gone while its claim is still recorded.
fn find(app: &App, Args { subject }: &Args) -> Result<AssignmentDir> {
    subject.find(app).or_else(|error| {
        let is_meant = |dir: &AssignmentDir| {
            Some(dir.slug.as_str()) == subject.slug()
                && subject.mission.as_ref().is_none_or(|slug| *slug == dir.mission.slug)
        };
        let mut claimed = app.store()?.state.claims().into_iter().map(|claim| claim.assignment);
        claimed.find(|dir| !dir.exists() && is_meant(dir)).ok_or(error)
    })
}
