//! Those who use the store while the agents work: an editor, a browser and a talkative session.

use std::fs::{self, File};
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::MISSIONS;
use super::ledger::{Ledger, MARK, folder};
use crate::dashboard::client::Dashboard;
use crate::support::World;

pub const CHATTERER: &str = "chatterer";
const PAUSE: Duration = Duration::from_millis(50);

/// Saves files in both of the ways that editors do, with either line ending.
pub fn edit(world: &World, ledger: &Ledger, mut dice: Rng) {
    while ledger.is_open() {
        let (work, mark) = (ledger.pick(&mut dice), ledger.unique(MARK));
        let dir = folder(world, &work);
        let newline = if dice.bool() { "\n" } else { "\r\n" };
        let revise = |name| {
            let text = fs::read_to_string(dir.join(name)).unwrap().replace("\r\n", "\n");
            text.replacen("\n---\n", &format!("\n# {mark}\n---\n"), 1).replace('\n', newline)
        };
        if let Some(name) = dice.choice([None, Some("assignment.md"), Some("handoff.md")]).unwrap()
        {
            // Without the lock, this editor would itself save over what an agent has just added.
            let mission = File::open(dir.join("../..")).unwrap();
            mission.lock().unwrap();
            fs::write(dir.join(".swap"), revise(name)).unwrap();
            fs::rename(dir.join(".swap"), dir.join(name)).unwrap();
        } else {
            // In place and with no lock, so that readers meet empty files.
            fs::write(dir.join("plan.md"), revise("plan.md")).unwrap();
            let mission = dir.join("../../mission.md");
            fs::write(&mission, fs::read(&mission).unwrap()).unwrap();
        }
        ledger.wrote(&work, mark, "editor's saves");
        sleep(PAUSE);
    }
}

pub fn browse(dashboard: &Dashboard, ledger: &Ledger, mut dice: Rng) {
    while ledger.is_open() {
        let work = ledger.pick(&mut dice);
        let page = format!("/missions/{}", work.replace('/', "/assignments/"));
        let mission = format!("/missions/{}", dice.choice(MISSIONS).unwrap());
        for path in ["/overview", "/board", "/agent-sessions", &mission, &page] {
            dashboard.get(path);
            ledger.count("dashboard reads");
        }
        let mark = ledger.unique(MARK);
        dashboard.expect(201, "POST", &format!("{page}/handoff/entries"), &json!({"body": mark}));
        ledger.wrote(&work, mark, "dashboard writes");
        sleep(PAUSE);
    }
}

/// Two subagents of one session, whose calls name so many files that its journal fills many times.
pub fn chatter(world: &World, ledger: &Ledger) {
    let name = |n| format!(" {}{n}", "a-deep-folder/".repeat(60));
    let command = format!("touch{}", (0..60).map(name).collect::<String>());
    let subagent = || {
        let agent = world.claude(CHATTERER).at("other");
        let mut calls = 0;
        while calls < 15 || ledger.is_open() {
            assert_eq!(agent.bash(&command).rule(), "pass");
            ledger.count("large journal entries");
            calls += 1;
            sleep(4 * PAUSE);
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(subagent);
        subagent();
    });
}
