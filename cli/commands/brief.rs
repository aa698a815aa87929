use syntaur_core::Result;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::views::brief::Brief;

use crate::app::App;
use crate::args::Subject;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let brief = read(app, &args.subject.find(app)?)?;
    app.out.report(&brief, || brief.text());
    Ok(())
}

pub fn read(app: &App, dir: &AssignmentDir) -> Result<Brief> {
    Brief::of(app.store()?, dir, app.actor.host)
}
