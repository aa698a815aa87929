use syntaur_core::{Error, Result};

use crate::app::App;

#[derive(clap::Args, Debug, Default)]
pub struct Args {}

pub fn run(_: &App, _: &Args) -> Result<()> {
    Err(Error::refused("this command is not built yet", ""))
}
