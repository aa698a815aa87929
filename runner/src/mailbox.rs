//! All that can wake the scheduler arrives on one channel, so that waiting costs nothing.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use syntaur_core::Result;
use syntaur_core::ops::merge::{Landed, Setback};

use crate::attempt::{Ending, Launched};
use crate::signals::on_stop_signal;

pub enum Message {
    Launched(String, Launched),
    Ended(String, Ending),
    Merged(String, Box<Result<Result<Landed, Setback>>>),
    /// A [`Bell`] has rung.
    Rung,
    /// The user pressed Ctrl-C, or else the system wants the run to end at once.
    Signal {
        is_interrupt: bool,
    },
}

/// Wakes the scheduler once, however often it is rung until then.
#[derive(Clone)]
pub struct Bell {
    has_rung: Arc<AtomicBool>,
    sender: Sender<Message>,
}

impl Bell {
    pub fn ring(&self) {
        if !self.has_rung.swap(true, Ordering::SeqCst) {
            let _ = self.sender.send(Message::Rung);
        }
    }

    /// Says whether it has rung since this was last asked.
    pub fn answer(&self) -> bool {
        self.has_rung.swap(false, Ordering::SeqCst)
    }
}

pub struct Mailbox {
    pub sender: Sender<Message>,
    receiver: Receiver<Message>,
    /// This rings when a file of the mission changes, or an order arrives.
    pub store_changed: Bell,
    /// This rings when a host has printed something.
    pub agent_spoke: Bell,
    watcher: Option<RecommendedWatcher>,
}

impl Mailbox {
    pub fn open(folders: &[&Path]) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let bell = || Bell { has_rung: Arc::default(), sender: sender.clone() };
        let (store_changed, agent_spoke) = (bell(), bell());
        let for_signals = sender.clone();
        on_stop_signal(move |is_interrupt| {
            let _ = for_signals.send(Message::Signal { is_interrupt });
        })?;
        let watcher = watch(folders, store_changed.clone()).ok();
        Ok(Self { sender, receiver, store_changed, agent_spoke, watcher })
    }

    /// Says whether changes to the store ring the bell. The system may be out of watches.
    pub fn is_watching(&self) -> bool {
        self.watcher.is_some()
    }

    /// Waits up to `time` for a message, and gives all that there are by then.
    pub fn receive(&self, time: Duration) -> Vec<Message> {
        self.receiver.recv_timeout(time).into_iter().chain(self.receiver.try_iter()).collect()
    }
}

fn watch(folders: &[&Path], bell: Bell) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|it| it.kind.is_access()) {
            bell.ring();
        }
    })?;
    for folder in folders {
        watcher.watch(folder, RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}
