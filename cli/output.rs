//! The one way out to the terminal: results on stdout, diagnostics on stderr.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use syntaur_core::error::IoContext;
use syntaur_core::format::names;
use syntaur_core::model::status::Status;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::{Error, Result};

use crate::home;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn style_of(status: &Status) -> Style {
    match status {
        Status::InProgress => CYAN,
        Status::Blocked => YELLOW,
        Status::Review => AnsiColor::Magenta.on_default(),
        Status::Completed => GREEN,
        Status::Failed => RED,
        Status::Cancelled => DIM,
        Status::Pending | Status::Custom(_) => PLAIN,
    }
}

pub fn style_of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Pass => GREEN,
        Verdict::Warn | Verdict::Ask => YELLOW,
        Verdict::Deny => RED,
    }
}

/// Output under construction. Agents write much of what is shown, so whatever is added here has
/// its control characters taken out, and those that would reorder the text spelt out.
#[derive(Debug, Default)]
pub struct Text(String);

impl Text {
    /// Makes lines of what a file or a program says, as [`Self::push_quoted`] does.
    pub fn quoted(lines: &str) -> Self {
        let mut text = Self::default();
        text.push_quoted(PLAIN, lines).line("");
        text
    }

    pub fn push(&mut self, style: Style, text: &str) -> &mut Self {
        self.push_quoted(style, &home::shortened(text))
    }

    /// Adds what a file or a program says, in which a path has to stay as it is written.
    pub fn push_quoted(&mut self, style: Style, text: &str) -> &mut Self {
        let is_shown = |letter: &char| !letter.is_control() || matches!(letter, '\n' | '\t');
        let clean: String = names::visible(text).chars().filter(is_shown).collect();
        if style.is_plain() {
            self.0.push_str(&clean);
        } else {
            self.0.push_str(&format!("{style}{clean}{style:#}"));
        }
        self
    }

    /// Says whether `text` has nothing that a terminal would act on, or that would deceive.
    pub fn is_harmless(text: &str) -> bool {
        names::visible(text) == text
            && !text
                .replace("\r\n", "")
                .contains(|letter: char| letter.is_control() && !"\n\t".contains(letter))
    }

    /// Adds text that a program has coloured, from one that [`Self::is_harmless`].
    pub fn push_styled(&mut self, text: &str) {
        self.0.push_str(text);
    }

    pub fn into_string(self, has_colour: bool) -> String {
        if has_colour { self.0 } else { anstream::adapter::strip_str(&self.0).to_string() }
    }

    pub fn line(&mut self, text: &str) -> &mut Self {
        self.push(PLAIN, text).push(PLAIN, "\n")
    }

    pub fn heading(&mut self, title: &str) -> &mut Self {
        self.line("").push(BOLD, title).line("")
    }

    pub fn indented(&mut self, text: &str) -> &mut Self {
        for line in text.lines() {
            self.line(format!("  {line}").trim_end());
        }
        self
    }
}

impl From<String> for Text {
    fn from(line: String) -> Self {
        let mut text = Self::default();
        text.line(&line);
        text
    }
}

pub struct Output {
    json: bool,
    failure: RefCell<Option<Error>>,
    is_closed: Cell<bool>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, failure: RefCell::default(), is_closed: Cell::default() }
    }

    /// Prints a command's result: `data` with `--json`, and otherwise `text`.
    pub fn report<T: Into<Text>>(&self, data: &impl Serialize, text: impl FnOnce() -> T) {
        if self.json { self.json(data) } else { self.say(text()) }
    }

    /// Does what [`Self::report`] does for one of a stream of results, with the JSON on one line.
    pub fn report_line<T: Into<Text>>(&self, data: &impl Serialize, text: impl FnOnce() -> T) {
        if self.json { self.print_json(serde_json::to_string(data)) } else { self.say(text()) }
    }

    /// Prints a result that is JSON with or without `--json`.
    pub fn json(&self, data: &impl Serialize) {
        self.print_json(serde_json::to_string_pretty(data));
    }

    fn print_json(&self, json: serde_json::Result<String>) {
        let print = |json: String| {
            let escaped = names::respell_deceptive(&json, |code| format!("\\u{code:04x}"));
            io::stdout().write_all(format!("{escaped}\n").as_bytes())
        };
        self.record(json.map_err(io::Error::other).and_then(print));
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    /// Prints words for people. With `--json` they go to stderr, and leave stdout to the data.
    pub fn say(&self, text: impl Into<Text>) {
        // One write, because the stream that strips colour would otherwise make one per piece.
        let is_plain = anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never;
        self.print(&text.into().into_string(!is_plain));
    }

    /// Prints what [`Text::into_string`] gave.
    pub fn print(&self, text: &str) {
        if self.json {
            self.record(anstream::stderr().write_all(text.as_bytes()));
        } else {
            self.record(io::stdout().write_all(text.as_bytes()));
        }
    }

    /// Records how a write went. A reader that has seen enough, such as `head`, is no failure.
    pub fn record(&self, written: io::Result<()>) {
        self.is_closed.set(written.is_err());
        if written.as_ref().is_err_and(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.failure.replace(written.cannot("write to", Path::new("standard output")).err());
        }
    }

    pub fn take_failure(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn progress(message: &str) {
        let mut text = Text::default();
        text.push(DIM, message).line("");
        let _ = anstream::stderr().write_all(text.0.as_bytes());
    }

    pub fn note(message: &str) {
        diagnose(CYAN, "note:", message, None);
    }

    pub fn warn(message: &str, hint: Option<&str>) {
        diagnose(YELLOW, "warning:", message, hint);
    }

    pub fn error(message: &str, hint: Option<&str>) {
        diagnose(RED, "error:", message, hint);
    }
}

fn diagnose(style: Style, label: &str, message: &str, hint: Option<&str>) {
    let mut text = Text::default();
    text.push(style.bold(), label).line(&format!(" {message}"));
    if let Some(hint) = hint {
        text.push(CYAN.bold(), "hint:").line(&format!(" {hint}"));
    }
    let _ = anstream::stderr().write_all(text.0.as_bytes());
}

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a yes-or-no question. Where nobody can answer, the answer is no.
pub fn confirm(question: &str, default: bool) -> bool {
    is_interactive()
        && dialoguer::Confirm::new()
            .with_prompt(question)
            .default(default)
            .interact()
            .unwrap_or(false)
}
