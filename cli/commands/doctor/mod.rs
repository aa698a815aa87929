//! `doctor`: whether the store is sound, and whether each host really enforces the boundary.

mod adapters;
mod canary;
mod claude;
mod codex;
mod failures;
mod fence;
mod guards;
mod hook_settings;
mod plugins;
mod store;

use serde::Serialize;
use serde_json::json;
use syntaur_core::model::layout::{ASSIGNMENT, AssignmentDir};
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::create;
use syntaur_core::store::derived::{self, Mode};
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result, ops};
use syntaur_install as install;
use syntaur_install::adapters::Site;
use syntaur_install::{Options, Plan, Plugin};

use crate::app::App;
use crate::output::{BOLD, CYAN, GREEN, RED, Text, YELLOW};
use crate::{hints, installing};

/// A host can take this long to start on a busy machine.
const TIME_TO_ANSWER: std::time::Duration = std::time::Duration::from_secs(20);

#[derive(clap::Args, Debug, Default)]
pub struct Args {
    /// Mend what needs no decision of yours. It never grants permissions or trust
    #[arg(long)]
    fix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// The matter is worth knowing, or cannot be checked from here.
    Note,
    Problem,
    Fixed,
}

#[derive(Debug, Serialize)]
struct Check {
    area: String,
    status: Status,
    message: String,
    fix: Option<String>,
    #[serde(skip)]
    repair: Option<Repair>,
}

/// What `--fix` may do.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Repair {
    CreateStore,
    Rebuild,
    Release(AssignmentDir),
    EndFinished(AssignmentDir),
    Install(Plugin),
    Adapter(Site),
    ForgetFailures,
}

/// The checks so far. Each new one goes under the current area.
#[derive(Default)]
struct Report {
    area: String,
    checks: Vec<Check>,
}

impl Report {
    fn begin(&mut self, area: &str) {
        area.clone_into(&mut self.area);
    }

    fn add(
        &mut self,
        status: Status,
        message: String,
        fix: Option<String>,
        repair: Option<Repair>,
    ) {
        self.checks.push(Check { area: self.area.clone(), status, message, fix, repair });
    }

    fn ok(&mut self, message: impl Into<String>) {
        self.add(Status::Ok, message.into(), None, None);
    }

    fn note(&mut self, message: impl Into<String>) {
        self.add(Status::Note, message.into(), None, None);
    }

    fn problem(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Status::Problem, message.into(), Some(fix.into()), None);
    }

    fn repairable(&mut self, message: impl Into<String>, command: &str, repair: Repair) {
        self.add(Status::Problem, message.into(), Some(format!("run `{command}`")), Some(repair));
    }

    fn error(&mut self, error: &Error) {
        self.problem(
            error.to_string(),
            hints::for_error(error).as_deref().unwrap_or("check that file and its permissions"),
        );
    }

    fn problems(&self) -> usize {
        self.checks.iter().filter(|check| check.status == Status::Problem).count()
    }
}

fn examine(app: &App) -> Report {
    let mut report = Report::default();
    store::check(app, &mut report);
    failures::check(app, &mut report);
    guards::check(app, &mut report);
    fence::check(app, &mut report);
    // The installers need the store's configuration, whose fault has been reported.
    if app.store().is_ok() {
        plugins::check(app, &mut report);
        adapters::check(app, &mut report);
    }
    hook_settings::check(&app.env, &mut report);
    // One build makes both executables, so this one knows how the hook was linked.
    if let Some(cause) = option_env!("SYNTAUR_WHY_SLOW") {
        report.begin("Speed");
        report.note(format!("the hook is the slow kind: {cause}"));
    }
    report
}

impl Repair {
    fn run(&self, app: &App) -> Result<()> {
        let store = app.store()?;
        match self {
            Self::CreateStore => create::init(store).map(drop),
            Self::Rebuild => derived::rebuild(store, None, Mode::Write).map(drop),
            Self::Release(dir) => ops::claims::release(store, dir),
            Self::EndFinished(dir) => {
                ops::hand_edits::follow(store, &[paths::resolve(&dir.file(ASSIGNMENT))])
            }
            Self::Install(plugin) => {
                install::install(&installing::setup(app)?, *plugin, &Options::default()).map(drop)
            }
            Self::Adapter(site) => {
                let mut plan = Plan::default();
                site.install(&installing::setup(app)?, &mut plan, None, false)?;
                plan.apply()
            }
            Self::ForgetFailures => failures::forget(&store.state),
        }
    }
}

/// Makes the repairs, then examines again: a problem counts as fixed only if it is gone.
fn mend(app: &App, before: Report) -> Report {
    let (mut tried, mut errors) = (Vec::new(), Vec::new());
    for repair in before.checks.iter().filter_map(|check| check.repair.as_ref()) {
        if !tried.contains(&repair) {
            if let Err(error) = repair.run(app) {
                errors.push(error);
            }
            tried.push(repair);
        }
    }
    if tried.is_empty() {
        return before;
    }
    let mut after = examine(app);
    after.begin("Repairs");
    for check in before.checks.iter().filter(|check| check.repair.is_some()) {
        if !after.checks.iter().any(|now| now.area == check.area && now.message == check.message) {
            after.add(Status::Fixed, format!("{}: {}", check.area, check.message), None, None);
        }
    }
    for error in &errors {
        after.error(error);
    }
    after
}

pub fn effect(args: &Args) -> Effect {
    if args.fix { Effect::Administer("repairs the store and the plugins") } else { Effect::Read }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let _installing = args.fix.then(|| installing::lock(app)).transpose()?;
    let found = examine(app);
    let report = if args.fix { mend(app, found) } else { found };
    let problems = report.problems();
    let data = json!({"ok": problems == 0, "problems": problems, "checks": report.checks});
    app.out.report(&data, || describe(&report));
    if problems == 0 {
        return Ok(());
    }
    let repairable = report.checks.iter().filter(|check| check.repair.is_some()).count();
    Err(Error::refused(
        format!("found {}", count(problems, "problem")),
        match repairable {
            1.. if !args.fix => format!("`syntaur doctor --fix` mends {repairable} of {problems}"),
            _ => String::new(),
        },
    ))
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn describe(report: &Report) -> Text {
    let mut text = Text::default();
    for group in report.checks.chunk_by(|one, next| one.area == next.area) {
        text.push(BOLD, &group[0].area).line("");
        for check in group {
            let (style, label) = match check.status {
                Status::Ok => (GREEN, "ok"),
                Status::Note => (YELLOW, "note"),
                Status::Problem => (RED, "problem"),
                Status::Fixed => (GREEN, "fixed"),
            };
            text.push(style, &format!("  {label:9}")).line(&check.message);
            if let Some(fix) = &check.fix {
                text.push(CYAN, &format!("{:11}fix: ", "")).line(fix);
            }
        }
    }
    if report.problems() == 0 {
        text.line("No problems.");
    }
    text
}
