//! Notices changes to the store. The index hears at once. Browsers hear after a short pause, so
//! that one command's files make one message.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use notify::{Config, ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use syntaur_core::store::config;
use syntaur_core::sys::paths;

use crate::Shared;
use crate::live::Event;

const PAUSE: Duration = Duration::from_millis(30);
/// These folders are watched besides the missions. The store's own folder is not watched in depth,
/// since it may hold `.git`.
const FOLDERS: [(&str, Event); 3] = [
    ("playbooks", Event::PlaybooksUpdated),
    ("servers", Event::ServersUpdated),
    ("state", Event::AgentSessionsUpdated),
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    /// A folder to watch has appeared, or was replaced.
    Folder(PathBuf),
    Failed(String),
    Changed(Event),
}

#[derive(Clone)]
struct Listener {
    shared: Arc<Shared>,
    root: PathBuf,
    warn: fn(&str),
}

/// Returns once the watches are in place, so that nothing read afterwards can go stale unseen.
pub fn start(shared: &Arc<Shared>, warn: fn(&str)) {
    let root = paths::resolve(&shared.env.store_root()).into();
    let listener = Listener { shared: shared.clone(), root, warn };
    let (sender, signals) = mpsc::channel();
    let callback = listener.clone();
    let on_event = move |event| {
        for signal in callback.interpret(event) {
            callback.invalidate(&signal);
            let _ = sender.send(signal);
        }
    };
    // By default reads are events too, and ours would never end.
    let config = Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = match RecommendedWatcher::new(on_event, config) {
        Ok(watcher) => watcher,
        Err(error) => return listener.give_up(&describe(&error)),
    };
    listener.watch(&mut watcher, &listener.root, RecursiveMode::NonRecursive);
    let folders = FOLDERS.map(|(name, _)| listener.root.join(name));
    for folder in folders.iter().chain([&shared.missions_dir]) {
        listener.watch(&mut watcher, folder, RecursiveMode::Recursive);
    }
    std::thread::spawn(move || {
        // Read now, while the browser is still starting.
        let _ = listener.shared.index.snapshot(&listener.shared);
        while let Ok(first) = signals.recv() {
            std::thread::sleep(PAUSE);
            let batch: BTreeSet<_> = signals.try_iter().chain([first]).collect();
            for signal in batch {
                listener.act(&mut watcher, signal);
            }
        }
    });
}

impl Listener {
    fn watch(&self, watcher: &mut RecommendedWatcher, folder: &Path, mode: RecursiveMode) {
        if folder.is_dir()
            && let Err(error) = watcher.watch(folder, mode)
            && !matches!(error.kind, ErrorKind::PathNotFound)
        {
            self.act(watcher, Signal::Failed(describe(&error)));
        }
    }

    fn act(&self, watcher: &mut RecommendedWatcher, signal: Signal) {
        // This is done a second time, since a new folder may have been filled before it was
        // watched.
        self.invalidate(&signal);
        match signal {
            Signal::Folder(folder) => self.watch(watcher, &folder, RecursiveMode::Recursive),
            Signal::Changed(event) => {
                let is_of_sessions = event == Event::AgentSessionsUpdated;
                // The index announces the missions whose holders changed, if anyone is listening.
                if self.shared.events.send(event).is_ok() && is_of_sessions {
                    let _ = self.shared.index.snapshot(&self.shared);
                }
            }
            Signal::Failed(why) => {
                // The user's editor needs watches too.
                let _ = watcher.unwatch(&self.shared.missions_dir);
                self.give_up(&why);
            }
        }
    }

    fn give_up(&self, why: &str) {
        let notice = format!("Changes to files show after a few seconds, not at once: {why}.");
        if self.shared.watch_notice.set(notice.clone()).is_ok() {
            (self.warn)(&notice);
            let _ = self.shared.events.send(Event::Connected);
        }
    }

    fn invalidate(&self, signal: &Signal) {
        let (index, Signal::Changed(event)) = (&self.shared.index, signal) else { return };
        match event {
            Event::Connected => index.forget_all(),
            Event::MissionUpdated { mission_slug }
            | Event::AssignmentUpdated { mission_slug, .. } => index.forget(mission_slug),
            Event::AgentSessionsUpdated => index.forget_holders(),
            Event::ServersUpdated | Event::PlaybooksUpdated | Event::Progress { .. } => {}
        }
    }

    fn interpret(&self, event: notify::Result<notify::Event>) -> Vec<Signal> {
        match event {
            Ok(event) if !event.need_rescan() => {
                event.paths.iter().flat_map(|path| self.signals_for(path)).collect()
            }
            Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                vec![Signal::Failed(describe(&error))]
            }
            // Events were lost.
            _ => vec![Signal::Changed(Event::Connected)],
        }
    }

    fn signals_for(&self, path: &Path) -> Vec<Signal> {
        let names_under = |folder| {
            let names = path.strip_prefix(folder).ok()?.iter().map(|name| name.to_str());
            names.collect::<Option<Vec<_>>>()
        };
        let (event, is_top) = if let Some(names) = names_under(&self.shared.missions_dir) {
            (of_mission_file(&names), names.is_empty())
        } else {
            let names = names_under(&self.root).unwrap_or_default();
            (of_store_file(&names), names.len() == 1)
        };
        let Some(event) = event else { return Vec::new() };
        if is_top {
            vec![Signal::Folder(path.to_owned()), Signal::Changed(event)]
        } else {
            vec![Signal::Changed(event)]
        }
    }
}

fn of_mission_file(names: &[&str]) -> Option<Event> {
    Some(match names {
        [] => Event::Connected,
        // Temporary and derived files change nothing that a page shows.
        _ if names.iter().any(|name| name.starts_with('.')) => return None,
        [_, name] if name.starts_with('_') || *name == "manifest.md" => return None,
        [mission, "assignments", slug, ..] => Event::AssignmentUpdated {
            mission_slug: (*mission).to_owned(),
            assignment_slug: (*slug).to_owned(),
        },
        [mission, ..] => Event::MissionUpdated { mission_slug: (*mission).to_owned() },
    })
}

fn of_store_file(names: &[&str]) -> Option<Event> {
    match *names.first()? {
        config::FILE => Some(Event::Connected),
        // Its `-wal` and `-shm` files do not count, since every reader makes and removes them.
        "syntaur.db" => Some(Event::AgentSessionsUpdated),
        first => FOLDERS.into_iter().find(|(name, _)| *name == first).map(|(_, event)| event),
    }
}

fn describe(error: &notify::Error) -> String {
    if matches!(error.kind, ErrorKind::MaxFilesWatch) {
        "the system's watch limit was reached. Raise it with \
         `sudo sysctl fs.inotify.max_user_watches=524288`, then restart the dashboard"
            .to_owned()
    } else {
        format!("the store cannot be watched ({error})")
    }
}
