//! The store: its files, dependencies, derived files and claims.

use syntaur_core::format::names::shell_word;
use syntaur_core::model::layout::{HANDOFF, repository_of_worktree};
use syntaur_core::model::mission::Mission;
use syntaur_core::store::claims::{Locator, Standing};
use syntaur_core::store::derived::{self, Mode};
use syntaur_core::store::sessions::Liveness;
use syntaur_core::store::sessions::table::Table;
use syntaur_core::store::{Store, read_log, repositories};
use syntaur_core::sys::files::NewFolder;
use syntaur_core::sys::paths::Resolver;
use syntaur_install as install;

use super::{Repair, Report, count};
use crate::app::App;

pub fn check(app: &App, report: &mut Report) {
    report.begin("Store");
    let store = match app.store() {
        Ok(store) => store,
        Err(error) => return report.error(&error),
    };
    let root = store.root().display();
    if !store.root().is_dir() {
        return report.repairable(
            format!("there is no store at {root}"),
            "syntaur init",
            Repair::CreateStore,
        );
    }
    let before = report.problems();
    check_writable(app, store, report);
    let missions = store.or_warn(Mission::load_matching(store, None)).unwrap_or_default();
    let work = || missions.iter().flat_map(|mission| &mission.assignments);
    for assignment in work() {
        store.or_warn(read_log(&assignment.dir, HANDOFF));
    }
    store.or_warn(Table::open_existing(&store.state, store.lock_wait));
    let stale = store.or_warn(derived::rebuild(store, None, Mode::Check)).unwrap_or_default();
    for warning in store.take_warnings() {
        report.error(&warning);
    }
    for mission in &missions {
        check_dependencies_exist(mission, report);
        check_cycles(mission, report);
    }
    if let Some(first) = stale.first() {
        let message = format!(
            "{} out of date, such as {}",
            count(stale.len(), "derived file"),
            first.display()
        );
        report.repairable(message, "syntaur rebuild", Repair::Rebuild);
    }
    check_claims(app, store, report);
    if report.problems() == before {
        let assignments = count(work().count(), "assignment");
        let missions = count(missions.len(), "mission");
        report.ok(format!("{root} is sound: {missions}, {assignments}"));
    }
}

/// When an agent runs `doctor`, this tries its sandbox for real.
fn check_writable(app: &App, store: &Store, report: &mut Report) {
    let fix = if app.actor.is_agent {
        "run `syntaur setup --allow-store` in your own terminal, then restart the agent"
    } else {
        "check the folder's permissions and its disk"
    };
    for folder in install::store_folders(store).iter().filter(|folder| folder.is_dir()) {
        if NewFolder::new(&folder.join("probe")).is_err() {
            report.problem(format!("{} cannot be written from here", folder.display()), fix);
        }
    }
}

fn unlink_command(mission: &Mission, slug: &str, dependency: &str) -> String {
    let args = mission.dir.assignment(slug).as_args();
    format!("`syntaur edit {args} --remove-dependency={}`", shell_word(dependency))
}

fn check_dependencies_exist(mission: &Mission, report: &mut Report) {
    for work in &mission.assignments {
        let is_missing = |slug: &&String| {
            mission.assignment(slug).is_none() && !mission.unreadable.contains(slug)
        };
        for slug in work.depends_on.iter().filter(is_missing) {
            report.problem(
                format!("{} depends on `{slug}`, which does not exist", work.dir),
                format!("create it, or run {}", unlink_command(mission, &work.dir.slug, slug)),
            );
        }
    }
}

fn check_cycles(mission: &Mission, report: &mut Report) {
    for cycle in mission.cycles() {
        let [.., from, to] = cycle[..] else { continue };
        report.problem(
            format!(
                "the dependencies in {} form a cycle: {}",
                mission.dir.slug,
                cycle.join(" -> ")
            ),
            format!("drop one link, as with {}", unlink_command(mission, from, to)),
        );
    }
}

fn check_claims(app: &App, store: &Store, report: &mut Report) {
    for claim in store.state.read_claims() {
        let claim = match claim {
            Ok(claim) => claim,
            Err(error) => {
                let fix = "delete that record, then grab its assignment again with --force";
                report.problem(error.to_string(), fix);
                continue;
            }
        };
        let (dir, holder) = (claim.assignment.clone(), claim.holder());
        let release = format!("syntaur release {}", dir.as_args());
        match claim.standing() {
            Standing::Lapsed => {
                let message = format!("{dir} is finished, but its claim was never ended");
                report.repairable(message, "syntaur doctor --fix", Repair::EndFinished(dir));
            }
            Standing::Gone => {
                let message = format!("{holder} holds {dir}, whose folder is gone");
                // With all the missions gone, their disk may only be unmounted.
                if dir.mission.parent.is_dir() {
                    report.repairable(message, &release, Repair::Release(dir));
                } else {
                    report.problem(message, format!("bring it back, or run `{release}`"));
                }
            }
            _ if !claim.workspace.is_dir() => {
                let repository = repository_of_worktree(&claim.workspace).filter(|it| !it.exists());
                let if_moved = repositories::if_moved_from(repository.unwrap_or(&claim.workspace));
                report.problem(
                    format!("the workspace of {dir}, {}, is gone", claim.workspace.display()),
                    format!("{if_moved}; or else `{release}`"),
                );
            }
            Standing::Working if claim.liveness(&store.state) == Liveness::Ended => {
                report.note(format!(
                    "{holder} has ended; the next session in {} takes over {dir}",
                    claim.workspace.display()
                ));
            }
            Standing::Working | Standing::InReview => {}
        }
    }
    let locator = Locator { env: &app.env, state: &store.state, resolver: &Resolver::default() };
    let unrecorded =
        locator.bindings(None, &[&app.env.cwd]).into_iter().filter(|found| found.record.is_none());
    for binding in unrecorded {
        if let Some(advice) = binding.advice() {
            report.problem(
                format!("the context in {} leads to no claim", binding.workspace.display()),
                advice,
            );
        }
    }
}
