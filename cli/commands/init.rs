use serde_json::json;
use syntaur_core::Result;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::create;
use syntaur_core::store::config;
use syntaur_core::store::state::StateDir;

use crate::app::App;
use crate::output::Output;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Replace config.md with the defaults
    #[arg(long)]
    force: bool,
}

pub fn effect(args: &Args) -> Effect {
    if args.force { Effect::Administer("replaces config.md") } else { Effect::Upkeep }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let root = app.env.store_root();
    if args.force {
        if let Some(copy) = StateDir::new(&app.env).keep_replaced(&root.join(config::FILE))? {
            Output::note(&format!("the earlier {} is kept as {}", config::FILE, copy.display()));
        }
        create::write_default_config(&app.env, None)?;
    }
    let store = app.store()?;
    let is_new = create::init(store)? || args.force;
    app.out.report(
        &json!({"store": root, "missionsDir": store.missions_dir, "created": is_new}),
        || {
            let state =
                if is_new { "Initialized Syntaur" } else { "Syntaur is already initialized" };
            format!("{state} at {}/", root.display())
        },
    );
    Ok(())
}
