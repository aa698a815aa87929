use std::path::PathBuf;

use serde_json::json;
use syntaur_core::model::layout::repository_of_worktree;
use syntaur_core::ops::relocation;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result};
use syntaur_install::adapters;

use crate::app::App;
use crate::installing;
use crate::output::Text;

#[derive(clap::Args, Debug)]
#[command(after_help = "Run it in the repository's new place.")]
pub struct Args {
    /// Where the repository used to be [default: what its worktrees and claims say]
    #[arg(value_name = "OLD")]
    from: Option<PathBuf>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (env, store) = (&app.env, app.store()?);
    // A worktree that has not been repaired yet does not know its repository.
    let around = env.cwd.ancestors().find_map(repository_of_worktree).unwrap_or(&env.cwd);
    let to = Checkout::containing(around).map_or(around.to_owned(), |git| git.repository().into());
    let named = args.from.as_ref().map(|path| paths::resolve(&env.absolute(path)).into());
    let from = named.or_else(|| relocation::former_place(store, &to)).ok_or_else(|| {
        let message = format!("nothing in {} says where it used to be", to.display());
        Error::refused(message, "name that folder: `syntaur relocate OLD`")
    })?;
    let to = relocation::new_place(&from, &to, &env.cwd)?;
    let moved: Vec<_> =
        relocation::relocate(store, &from, &to)?.iter().map(ToString::to_string).collect();
    let _installing = installing::lock(app)?;
    adapters::registry::follow_move(env, &from, &to)?;
    app.out.report(&json!({"from": from, "to": to, "assignments": moved}), || {
        let mut text = Text::from(format!("Followed {} to {}, for:", from.display(), to.display()));
        text.indented(&moved.join("\n"));
        text
    });
    Ok(())
}
