use std::path::PathBuf;

use syntaur_core::Result;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::claims::allowance;

use crate::app::App;
use crate::args::Owner;
use crate::output::Text;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Files or folders; they need not exist yet
    #[arg(required_unless_present = "list", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show what has been allowed
    #[arg(long, conflicts_with_all = ["paths", "remove"])]
    list: bool,
    /// Take these paths out again
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    owner: Owner,
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    let dir = args.owner.find(app)?;
    Ok(vec![match (args.list, args.remove) {
        (true, _) => Effect::Read,
        (_, true) => Effect::Record(dir),
        _ => allowance::effect_of_allowing(&dir, &absolute_paths(app, args)),
    }])
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (store, dir) = (app.store()?, args.owner.find(app)?);
    let paths = absolute_paths(app, args);
    let allowed = match (args.list, args.remove) {
        (true, _) => allowance::allowed(store, &dir)?,
        (_, true) => allowance::disallow(store, &dir, &paths)?,
        _ => allowance::allow(store, &dir, &paths)?,
    };
    app.out.report(&allowed, || {
        let mut text = Text::default();
        if allowed.is_empty() {
            text.line(&format!("Nothing is added to the boundary of {dir}."));
        } else {
            text.line(&format!("Until its claim ends, the agent on {dir} may also write:"));
        }
        for path in &allowed {
            text.indented(&path.to_string_lossy());
        }
        text
    });
    Ok(())
}

fn absolute_paths(app: &App, args: &Args) -> Vec<PathBuf> {
    args.paths.iter().map(|path| app.env.absolute(path)).collect()
}
