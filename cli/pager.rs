//! Showing a long text with the pager and the colours that the user has set for `git diff`.

use std::io::IsTerminal;
use std::path::Path;

use syntaur_core::Result;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::{self, Git};
use syntaur_core::sys::process::Program;

use crate::app::App;
use crate::output::Text;

pub struct Pager {
    command: Option<String>,
    pub has_colour: bool,
}

impl Pager {
    pub fn as_in_git(env: &Env, dir: &Path) -> Self {
        let is_terminal = std::io::stdout().is_terminal();
        let colour = Git::asking(dir).args(["config", "--get-colorbool", "color.diff"]);
        let colour = colour.arg((is_terminal && env.var("NO_COLOR").is_none()).to_string()).text();
        let command = is_terminal.then(|| {
            let usual = || Git::asking(dir).args(["var", "GIT_PAGER"]).text().ok();
            match git::setting(dir, "pager.diff", Some("bool-or-str")) {
                Some(own) if own == "false" => None,
                Some(own) if own != "true" && env.var("GIT_PAGER").is_none() => Some(own),
                _ => usual(),
            }
        });
        // Git falls back on `less`, which a small system may not have.
        let is_there = |command: &String| command != "less" || which::which("less").is_ok();
        let command = command.flatten().filter(|it| !it.is_empty() && it != "cat").filter(is_there);
        Self { command, has_colour: colour.is_ok_and(|answer| answer == "true") }
    }

    pub fn show(&self, app: &App, text: Text) -> Result<()> {
        let text = text.into_string(self.has_colour);
        let Some(command) = &self.command else {
            app.out.print(&text);
            return Ok(());
        };
        app.print_warnings();
        let mut pager = Program::new("/bin/sh").args(["-c", command]);
        // With these, as under git, a pager shows colours and lets a short text through.
        for (name, usual) in [("LESS", "FRX"), ("LV", "-c")] {
            pager = pager.env(name, app.env.var(name).unwrap_or(usual));
        }
        pager.take_over_showing(text.into_bytes())
    }
}
