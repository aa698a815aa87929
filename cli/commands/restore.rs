use serde_json::json;
use syntaur_core::ops::authority::Effect;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::Subject;
use crate::output::Text;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Leave the files as they were saved, and stop saying what was dropped
    #[arg(long)]
    dismiss: bool,
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    Ok(vec![ops::records::effect_of_settling(&args.subject.find(app)?, args.dismiss)])
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (store, dir) = (app.store()?, args.subject.find(app)?);
    let dropped = ops::records::settle_dropped(store, &dir, args.dismiss)?;
    let (key, heading) =
        if args.dismiss { ("dismissed", "Left out of") } else { ("restored", "Restored in") };
    let names = dropped.descriptions();
    app.out.report(&json!({"mission": dir.mission.slug, "slug": dir.slug, key: names}), || {
        let mut text = Text::from(format!("{heading} {dir}:"));
        text.indented(&names.join("\n"));
        text
    });
    Ok(())
}
