//! Arguments that several commands share.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use clap::Args;
use syntaur_core::error::IoContext;
use syntaur_core::format::names::same_word;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::model::status::Priority;
use syntaur_core::ops::authority::Effect;
use syntaur_core::sys::files::{BOM, MAX_TEXT_BYTES};
use syntaur_core::{Error, Result};

use crate::app::App;

// An assignment, named by the command's first argument.
#[derive(Args, Debug)]
pub struct Subject {
    /// The assignment [default: the one that is claimed]
    #[arg(conflicts_with = "assignment")]
    slug: Option<String>,
    #[arg(long, hide = true)]
    assignment: Option<String>,
    /// Its mission, if the slug is not unique
    #[arg(long, value_name = "SLUG")]
    pub mission: Option<String>,
}

impl Subject {
    pub fn slug(&self) -> Option<&str> {
        self.slug.as_deref().or(self.assignment.as_deref())
    }

    pub fn find(&self, app: &App) -> Result<AssignmentDir> {
        app.assignment(self.slug(), self.mission.as_deref())
    }
}

// The assignment that a record belongs to.
#[derive(Args, Debug)]
pub struct Owner {
    /// The assignment [default: the one that is claimed]
    #[arg(long, value_name = "SLUG", global = true)]
    pub assignment: Option<String>,
    /// Its mission, if the slug is not unique
    #[arg(long, value_name = "SLUG", global = true)]
    pub mission: Option<String>,
}

impl Owner {
    pub fn find(&self, app: &App) -> Result<AssignmentDir> {
        app.assignment(self.assignment.as_deref(), self.mission.as_deref())
    }

    /// Gives the effect of changing its records.
    pub fn recording(&self, app: &App) -> Result<Vec<Effect>> {
        Ok(vec![Effect::Record(self.find(app)?)])
    }
}

// The work that a listing is about.
#[derive(Args, Debug, Default)]
pub struct Scope {
    /// Only this mission's
    #[arg(long, value_name = "SLUG")]
    pub mission: Option<String>,
    /// Only the work of the repository that you are in
    #[arg(long)]
    pub here: bool,
}

pub fn priority(text: &str) -> Result<Priority, String> {
    Priority::parse(text).ok_or_else(|| format!("expected {}", Priority::CHOICES))
}

/// Makes a parser that accepts one of `choices`, in any spelling of its words.
pub fn one_of(choices: &'static [&'static str]) -> impl Fn(&str) -> Result<String, String> + Clone {
    move |text| {
        let found = choices.iter().find(|choice| same_word(text, choice));
        found
            .map(|choice| (*choice).to_owned())
            .ok_or_else(|| format!("expected one of {}", choices.join(", ")))
    }
}

pub fn name(text: &str) -> Result<String, String> {
    if text.trim().is_empty() || text.contains(char::is_control) {
        return Err("a name is one line of text".to_owned());
    }
    Ok(text.to_owned())
}

/// Text may start with a dash, as a list does, but a mistyped flag is not text.
pub fn text(text: &str) -> Result<String, String> {
    let flag = text.trim_start_matches('-');
    let is_flag = flag.len() < text.len()
        && flag.starts_with(|first: char| first.is_ascii_alphabetic())
        && !flag.contains(char::is_whitespace);
    if is_flag {
        return Err("this looks like a flag, and there is no such flag; see --help".to_owned());
    }
    Ok(text.to_owned())
}

/// Reads what was piped in. The text is empty if standard input is a terminal.
pub fn piped() -> Result<String> {
    let mut text = String::new();
    if !io::stdin().is_terminal() {
        let mut stdin = io::stdin().take(MAX_TEXT_BYTES as u64 + 1);
        stdin.read_to_string(&mut text).cannot("read", Path::new("standard input"))?;
    }
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("standard input is over the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(Error::refused(
            message,
            "keep long output in a file, and name that file instead",
        ));
    }
    Ok(text.trim_start_matches(BOM).to_owned())
}

/// Tells whether something has been sent to standard input. It reads nothing, and never waits.
pub fn has_waiting_input() -> bool {
    !io::stdin().is_terminal() && syntaur_core::sys::platform::waiting_bytes(&io::stdin()) > 0
}

/// Returns the argument's text, or reads standard input if the argument is `-` or absent.
pub fn text_or_piped(argument: Option<String>) -> Result<String> {
    argument.filter(|text| text != "-").map_or_else(piped, Ok)
}

/// Replaces the one argument that is `-` with standard input.
pub fn fill_from_pipe<const N: usize>(arguments: [&mut Option<String>; N]) -> Result<()> {
    let mut dashes = arguments.into_iter().flatten().filter(|text| *text == "-");
    match (dashes.next(), dashes.next()) {
        (Some(text), None) => {
            *text = piped()?;
            Ok(())
        }
        (None, _) => Ok(()),
        _ => Err(Error::refused("only one argument can be `-`", "give the others as text")),
    }
}
