use std::path::Path;

use clap::builder::PossibleValuesParser;
use clap_complete::env::Shells;
use syntaur_core::error::IoContext;
use syntaur_core::{Error, Result};

use crate::app::App;
use crate::candidates::VARIABLE;
use crate::output::Text;

const SHELLS: Shells = Shells::builtins();

#[derive(clap::Args, Debug)]
#[command(after_help = "Load it when the shell starts:\n  \
    bash: source <(syntaur completions bash)\n  \
    zsh:  source <(syntaur completions zsh)\n  \
    fish: syntaur completions fish | source")]
pub struct Args {
    /// The shell [default: the one in $SHELL]
    #[arg(value_parser = PossibleValuesParser::new(SHELLS.names()))]
    shell: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let login = app.env.var("SHELL").and_then(|path| Path::new(path).file_name()?.to_str());
    let shell = args.shell.as_deref().or(login).and_then(|name| SHELLS.completer(name));
    let shell = shell.ok_or_else(|| {
        let names = SHELLS.names().collect::<Vec<_>>().join(", ");
        Error::refused("cannot tell which shell this is for", format!("name one of {names}"))
    })?;
    let mut script = Vec::new();
    let written = shell.write_registration(VARIABLE, "syntaur", "syntaur", "syntaur", &mut script);
    written.cannot("write", Path::new("the script"))?;
    let script = String::from_utf8_lossy(&script).into_owned();
    app.out.report(&serde_json::json!({"shell": shell.name(), "script": script}), || {
        Text::quoted(&script)
    });
    Ok(())
}
