//! Whoever watches the demo: what they are shown, at what pace, and whether they have left.

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde::Serialize;
use syntaur_core::{Error, Result};

use crate::output::{BOLD, CYAN, Output, Text, YELLOW};

pub const USER: &str = "you";
const TIME_TO_READ: Duration = Duration::from_secs(3);

#[derive(Clone, Serialize)]
pub struct Step {
    pub who: &'static str,
    pub action: String,
    pub output: String,
}

pub struct Audience<'a> {
    out: &'a Output,
    signals: Receiver<()>,
    steps: RefCell<Vec<Step>>,
}

impl<'a> Audience<'a> {
    pub fn new(out: &'a Output) -> Result<Self> {
        let (sender, signals) = mpsc::channel();
        syntaur_runner::on_stop_signal(move |_| {
            let _ = sender.send(());
        })?;
        Ok(Self { out, signals, steps: RefCell::default() })
    }

    pub fn leaves_within(&self, time: Duration) -> bool {
        self.out.is_closed() || self.signals.recv_timeout(time).is_ok()
    }

    /// Waits for `time`, and fails as soon as nobody is watching.
    pub fn hold_for(&self, time: Duration) -> Result<()> {
        if self.leaves_within(time) {
            return Err(Error::refused("the demo was stopped", "it has left nothing behind"));
        }
        Ok(())
    }

    /// Begins a scene, once a person has had time to read what came before.
    pub fn scene(&self, title: &str, words: &str) -> Result<()> {
        let is_read_live = io::stdout().is_terminal() && !self.out.is_json();
        self.hold_for(if is_read_live { TIME_TO_READ } else { Duration::ZERO })?;
        let mut text = Text::default();
        text.heading(title).line(words);
        self.out.say(text);
        Ok(())
    }

    pub fn tell(&self, words: &str) {
        self.out.say(format!("\n{words}"));
    }

    pub fn show(&self, step: Step) {
        let mut text = Text::default();
        let colour = if step.who == USER { CYAN } else { YELLOW };
        text.line("").push(colour, &format!("  {} ", step.who)).push(BOLD, &step.action).line("");
        for line in step.output.lines() {
            text.indented(&format!("  {line}"));
        }
        self.out.say(text);
        self.steps.borrow_mut().push(step);
    }

    pub fn steps(&self) -> Vec<Step> {
        self.steps.borrow().clone()
    }
}
