use serde_json::json;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::Subject;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let idle = app.caller.session.as_ref().filter(|session| session.claims().is_empty());
    if let Some(session) = idle.filter(|_| args.subject.slug().is_none())
        && let Some(lost) = session.forget_losses()?.pop()
    {
        let dir = &lost.assignment;
        app.out.report(&json!({"mission": dir.mission.slug, "slug": dir.slug}), || {
            format!("Let go of {dir}, which was taken over by {}.", lost.holder())
        });
        return Ok(());
    }
    if args.subject.slug().is_none()
        && let Some(path) = ops::claims::remove_damaged_context(&app.env, store)?
    {
        app.out.report(&json!({"removed": path}), || {
            format!("Cleared the damaged claim in {}.", path.display())
        });
        return Ok(());
    }
    let dir = args.subject.find(app).or_else(|error| {
        // The assignment's folder may be gone while its claim is still recorded.
        let claimed = store.state.claims().into_iter().map(|claim| claim.assignment);
        let mut orphans =
            claimed.filter(|dir| !dir.exists() && Some(dir.slug.as_str()) == args.subject.slug());
        orphans
            .find(|dir| args.subject.mission.as_ref().is_none_or(|slug| *slug == dir.mission.slug))
            .ok_or(error)
    })?;
    ops::claims::release(&app.env, store, &dir)?;
    app.out.report(&json!({"mission": dir.mission.slug, "slug": dir.slug}), || {
        format!("Released {dir}.")
    });
    Ok(())
}
