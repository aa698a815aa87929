//! Showing a run: a line for each event and, in a terminal, live lines below them.

use std::io::IsTerminal;

use console::Term;
use serde_json::json;
use syntaur_core::Error;
use syntaur_core::model::layout::MissionDir;
use syntaur_core::store::runs::{AtWork, RunRecord};
use syntaur_core::sys::time;
use syntaur_runner::{Event, Leftover, Observer, Progress};

use super::wording;
use crate::app::App;
use crate::output::{BOLD, DIM, GREEN, Output, PLAIN, Text};

const BAR_WIDTH: usize = 24;

pub struct Display<'a> {
    app: &'a App,
    mission: &'a MissionDir,
    terminal: Option<Term>,
    /// How many live lines are on the screen.
    drawn: usize,
    warned: std::collections::HashSet<String>,
}

impl<'a> Display<'a> {
    pub fn new(app: &'a App, mission: &'a MissionDir) -> Self {
        let is_live = std::io::stdout().is_terminal()
            && !app.out.is_json()
            && app.env.var("TERM") != Some("dumb");
        Self {
            app,
            mission,
            terminal: is_live.then(Term::stdout),
            drawn: 0,
            warned: std::collections::HashSet::new(),
        }
    }

    fn erase(&mut self) {
        if let Some(terminal) = &self.terminal {
            let _ = terminal
                .clear_line()
                .and_then(|()| terminal.clear_last_lines(std::mem::take(&mut self.drawn)));
        }
    }

    fn headline(&self, record: &RunRecord, Progress { merged, total }: Progress) -> Text {
        let filled = (BAR_WIDTH * merged).checked_div(total).unwrap_or(0);
        let mut text = Text::default();
        text.push(BOLD, &format!("{}  ", self.mission.slug));
        text.push(GREEN, &"█".repeat(filled)).push(DIM, &"░".repeat(BAR_WIDTH - filled));
        text.push(
            PLAIN,
            &format!("  {merged}/{total} merged  {}", wording::spent(&record.spend())),
        );
        if let Some(slug) = record.merge_queue.first() {
            text.push(DIM, &format!("  merging {slug}"));
        }
        text
    }
}

fn agent_line(agent: &AtWork, width: usize) -> Text {
    let seconds = time::since(agent.since).as_secs();
    let mut text = Text::default();
    text.push(PLAIN, &format!("  {:width$}  {:3}:{:02}  ", agent.slug, seconds / 60, seconds % 60));
    text.push(PLAIN, &format!("{:7}  ", wording::spent(&agent.spend))).push(DIM, &agent.action);
    text
}

impl Observer for Display<'_> {
    fn event(&mut self, event: &Event) {
        self.erase();
        let mut data = json!(event);
        data["at"] = json!(time::Timestamp::now());
        let command = |it: &Leftover| json!(wording::need(self.mission, &it.slug, &it.reason).1);
        match event {
            Event::NeedsYou(leftover) => data["command"] = command(leftover),
            Event::Finished(summary) => {
                for (index, leftover) in summary.left.iter().enumerate() {
                    data["left"][index]["command"] = command(leftover);
                }
            }
            _ => {}
        }
        self.app.out.report_line(&data, || wording::event(self.mission, event));
    }

    /// A run reads the store again and again, and would find the same faults each time.
    fn warning(&mut self, warning: &Error) {
        if self.warned.insert(warning.to_string()) {
            self.erase();
            Output::warn(&warning.to_string(), self.app.hint(warning).as_deref());
        }
    }

    fn state(&mut self, record: &RunRecord, progress: Progress) {
        let Some((rows, columns)) = self.terminal.as_ref().map(Term::size) else { return };
        let width = record.agents.iter().map(|it| it.slug.len()).max().unwrap_or(0);
        let lines = [self.headline(record, progress)]
            .into_iter()
            .chain(record.agents.iter().map(|it| agent_line(it, width)));
        let mut all = Text::default();
        let mut count = 0;
        // A line that wraps, or scrolls out of sight, could not be erased again.
        for line in lines.take(usize::from(rows).saturating_sub(1)) {
            all.push_styled(&console::truncate_str(
                &line.into_string(true),
                usize::from(columns).saturating_sub(1),
                "…",
            ));
            all.line("");
            count += 1;
        }
        self.erase();
        self.app.out.say(all);
        self.drawn = count;
    }

    fn shows_time(&self) -> bool {
        self.terminal.is_some()
    }
}
