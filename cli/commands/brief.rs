use syntaur_core::Result;
use syntaur_core::brief::{self, Brief};
use syntaur_core::layout::AssignmentDir;

use crate::app::App;
use crate::args::Subject;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let brief = read(app, &args.subject.find(app)?)?;
    app.out.report(&brief, || text(&brief));
    Ok(())
}

pub fn read(app: &App, dir: &AssignmentDir) -> Result<Brief> {
    Brief::of(app.store()?, dir, app.caller.host)
}

pub fn text(brief: &Brief) -> String {
    brief.within(brief::MAX_BYTES).trim_end().to_owned()
}
