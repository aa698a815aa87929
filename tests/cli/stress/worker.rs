//! One scripted agent: a run of sessions, each of which works until it leaves or is killed.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;

use super::ledger::{Ledger, MARK, folder};
use super::{FOLDERS, MISSIONS};
use crate::support::{Agent, Run, World};

/// However slow the machine is, each agent takes this many.
const FEWEST_STEPS: usize = 15;
const FAIR_REFUSALS: [&str; 3] =
    ["it is held by", "its status is completed", "no assignment is ready"];

struct Session<'a> {
    world: &'a World,
    ledger: &'a Ledger,
    dice: &'a mut Rng,
    agent: Agent<'a>,
    is_codex: bool,
    held: Option<String>,
    /// How long the last step took, so that a kill can land anywhere in a command.
    pace: Duration,
}

pub fn work(world: &World, ledger: &Ledger, number: usize, mut dice: Rng) {
    let mut steps = 0;
    let mut goes_on = || {
        steps += 1;
        steps <= FEWEST_STEPS || ledger.has_time()
    };
    while goes_on() {
        let (id, is_codex) = (ledger.unique("session-"), dice.bool());
        let agent = if is_codex { world.codex(&id) } else { world.claude(&id) };
        let agent = agent.at(&format!("tree-{}", number % FOLDERS));
        let (dice, pace) = (&mut dice, Duration::ZERO);
        let mut session = Session { world, ledger, dice, agent, is_codex, held: None, pace };
        session.timed(Session::start);
        while session.timed(Session::step).is_continue() {
            if !goes_on() {
                session.leave();
                break;
            }
        }
    }
}

impl Session<'_> {
    fn timed<T>(&mut self, action: fn(&mut Self) -> T) -> T {
        let clock = Instant::now();
        let outcome = action(self);
        self.pace = clock.elapsed();
        outcome
    }

    fn start(&mut self) {
        self.ledger.count("sessions");
        let notice = self.agent.start("startup").notice;
        if let Some((_, rest)) = notice.split_once("now holds ") {
            self.hold(rest.split_once('.').unwrap().0, "adoptions");
        }
    }

    fn step(&mut self) -> ControlFlow<()> {
        match (self.dice.u8(..100), self.held.clone()) {
            (0..12, _) => {
                self.get_killed();
                return Break(());
            }
            (12..15, _) => {
                self.leave();
                return Break(());
            }
            (15..35, None) => self.create(),
            (15..60, None) => self.grab("--next"),
            (_, None) => {
                let work = self.ledger.pick(self.dice);
                self.grab(&work);
            }
            (15..35, Some(work)) => self.edit(&work),
            (35..55, Some(work)) => self.record(&work, "progress", "progress notes"),
            (55..70, Some(_)) => {
                let any = self.ledger.pick(self.dice);
                self.record(&any, "handoff --summary", "handoffs");
            }
            (70..88, Some(work)) => {
                self.record(&work, "handoff --summary", "handoffs");
                self.give_up(&work, "release", "releases");
            }
            (_, Some(work)) => {
                self.give_up(&work, "complete", "completions");
                self.ledger.book().completed.insert(work);
            }
        }
        Continue(())
    }

    fn create(&mut self) {
        let (mission, slug) = (self.dice.choice(MISSIONS).unwrap(), self.ledger.unique("task-"));
        self.agent.cli(&format!("create-assignment {slug} --mission {mission}")).ok();
        self.ledger.created(&format!("{mission}/{slug}"));
    }

    fn grab(&mut self, which: &str) {
        let done = self.agent.cli(&format!("grab {which} --workspace . --json")).finish();
        if done.code != Some(0) {
            assert!(FAIR_REFUSALS.iter().any(|why| done.stderr.contains(why)), "{done:?}");
            return self.ledger.count("grabs refused");
        }
        let claim: Value = serde_json::from_str(&done.stdout).unwrap();
        let names = ["missionSlug", "assignmentSlug"].map(|key| claim[key].as_str().unwrap());
        self.hold(&names.join("/"), "grabs");
        if done.stderr.contains("cannot ") {
            println!("{}", done.stderr);
            self.ledger.count("grabs whose bookkeeping failed");
        }
    }

    fn hold(&mut self, work: &str, how: &'static str) {
        self.ledger.sign(work, &self.agent.id);
        self.ledger.count(how);
        self.held = Some(work.to_owned());
    }

    /// Writes the scratchpad as a host does, around the hook.
    fn edit(&self, work: &str) {
        let file = folder(self.world, work).join("scratchpad.md");
        let (name, mark) = (file.to_str().unwrap(), self.ledger.unique(MARK));
        self.agent.assert_rules(&[(name, "pass"), ("other/README.md", "outside")]);
        self.world.write(name, format!("{}{mark}\n", self.world.read(name)));
        self.agent.wrote(name);
        self.ledger.wrote(work, mark, "edits");
        assert_eq!(self.world.holder(work), *self.agent.id);
    }

    fn record(&self, work: &str, command: &str, what: &'static str) {
        let mark = self.ledger.unique(MARK);
        self.by_whoever_may(
            &format!("{command} {mark} --assignment {work}"),
            self.held.as_deref() == Some(work),
        )
        .ok();
        self.ledger.wrote(work, mark, what);
    }

    fn give_up(&mut self, work: &str, command: &str, what: &'static str) {
        self.let_go();
        self.by_whoever_may(&format!("{command} {work}"), command != "release").ok();
        self.ledger.count(what);
    }

    fn by_whoever_may(&self, line: &str, agent_may: bool) -> Run {
        if agent_may { self.agent.cli(line) } else { self.world.cli(line) }
    }

    fn let_go(&mut self) -> Option<String> {
        self.held.take().inspect(|work| self.ledger.sign_off(work))
    }

    fn leave(&mut self) {
        self.let_go();
        self.agent.end("other");
    }

    /// The host dies, and with it a command that is under way.
    fn get_killed(&mut self) {
        let mark = self.ledger.unique(MARK);
        let line = match (self.let_go(), self.dice.u8(..4)) {
            (None, 0) => format!("create-assignment {} --mission search", self.ledger.unique("t")),
            (None, _) => "grab --next --workspace .".to_owned(),
            (Some(work), 0) => format!("progress {mark} --assignment {work}"),
            (Some(work), 1) => format!("handoff --summary {mark} --assignment {work}"),
            (Some(work), 2) => format!("release {work}"),
            (Some(work), _) => format!("complete {work}"),
        };
        self.ledger.book().in_doubt.insert(mark);
        let mut command = self.by_whoever_may(&line, !line.starts_with("release")).spawn();
        std::thread::sleep(self.pace.mul_f64(self.dice.f64()));
        command.kill().unwrap();
        if command.wait().unwrap().code().is_none() {
            self.ledger.count("kills inside a command");
        }
        self.agent.kill();
        self.ledger.count("kills");
        // Codex's server outlives its terminal, and reports the end itself.
        if self.is_codex {
            self.agent.end("other");
        }
    }
}
