//! Reading what an agent prints, into its log and into the little that the scheduler needs of it.

use std::io::{BufRead, BufReader, PipeReader, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use syntaur_core::format::document::markdown::flattened;
use syntaur_core::format::secrets;
use syntaur_core::store::runs::logs::Log;
use syntaur_core::sys::time::Timestamp;

use crate::agents::{Headless, Sighting};
use crate::mailbox::Bell;

/// A longer line is read in pieces.
const MAX_LINE_BYTES: u64 = 1 << 20;
const MAX_LOGGED_BYTES: usize = 8 << 10;
const MAX_KEPT_BYTES: usize = 400;

#[derive(Debug, Default)]
pub struct Signs {
    pub last_output: Option<Instant>,
    pub is_under_way: bool,
    pub has_model_answered: bool,
    action: String,
    /// The host's latest complaint, if the model has not answered since.
    complaint: String,
    /// The latest line that is none of a host's events.
    stray_line: String,
    pub limit_resets_at: Option<Timestamp>,
}

impl Signs {
    pub fn action(&self) -> String {
        fit_to_keep(&self.action)
    }

    pub fn complaint(&self) -> String {
        fit_to_keep(&self.complaint)
    }

    /// Gives what best says why the program has ended.
    pub fn last_words(&self) -> String {
        fit_to_keep(if self.complaint.is_empty() { &self.stray_line } else { &self.complaint })
    }

    fn note(&mut self, sighting: Sighting) {
        self.is_under_way |= sighting.is_under_way;
        self.has_model_answered |= sighting.is_from_model;
        self.limit_resets_at = sighting.limit_resets_at.or(self.limit_resets_at);
        if sighting.is_from_model {
            self.complaint.clear();
            self.stray_line.clear();
        } else if sighting.is_complaint {
            self.complaint = sighting.text;
        }
        if let Some(action) = sighting.action {
            self.action = action;
        }
    }
}

fn fit_to_keep(text: &str) -> String {
    let line = flattened(&secrets::redacted(text));
    line[..line.floor_char_boundary(MAX_KEPT_BYTES)].to_owned()
}

#[derive(Clone, Default)]
pub struct Observed(Arc<Mutex<Signs>>);

impl Observed {
    pub fn signs(&self) -> MutexGuard<'_, Signs> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads on a thread of its own. The channel closes when the output has ended.
    pub fn follow(
        self,
        pipe: PipeReader,
        mut log: Log,
        host: Option<Arc<dyn Headless>>,
        bell: Bell,
    ) -> Receiver<()> {
        let (sender, finished) = mpsc::channel();
        std::thread::spawn(move || {
            let (mut reader, mut bytes) = (BufReader::new(pipe), Vec::new());
            while reader
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut bytes)
                .is_ok_and(|it| it > 0)
            {
                self.take_line(
                    String::from_utf8_lossy(&bytes).trim_end(),
                    host.as_deref(),
                    &mut log,
                );
                bytes.clear();
                if host.is_some() {
                    bell.ring();
                }
            }
            drop(sender);
        });
        finished
    }

    fn take_line(&self, line: &str, host: Option<&dyn Headless>, log: &mut Log) {
        let cut = |text: &str| text[..text.floor_char_boundary(MAX_LOGGED_BYTES)].to_owned();
        let sighting = host.and_then(|host| Some(host.read(&serde_json::from_str(line).ok()?)));
        let text = cut(sighting.as_ref().map_or(line, |it| it.text.trim_end()));
        if !text.is_empty() || host.is_none() {
            log.add(&text);
        }
        let mut signs = self.signs();
        signs.last_output = Some(Instant::now());
        match sighting {
            Some(sighting) => signs.note(Sighting {
                action: sighting.action.as_deref().map(cut),
                text,
                ..sighting
            }),
            // Git and Syntaur follow an error with a hint, which does not name the cause.
            None if text.is_empty() || text.starts_with("hint:") => {}
            None => {
                if host.is_none() {
                    signs.action.clone_from(&text);
                }
                signs.stray_line = text;
            }
        }
    }
}
