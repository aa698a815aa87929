//! What must hold after the run. The files are read here, not through Syntaur.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::MISSIONS;
use super::bystanders::CHATTERER;
use super::ledger::{Book, MARK, folder};
use crate::dashboard::client::Dashboard;
use crate::support::{World, assert_has, column, eventually, files_under};

/// Where a journal's file is rotated, and what two calls under way can add to it.
const JOURNAL_FILE_BYTES: u64 = (512 + 2 * 64) << 10;

/// Every assignment that is on disk, with its status.
fn statuses(world: &World) -> BTreeMap<String, String> {
    let of_mission = |mission| {
        let dir = world.path(&format!(".syntaur/missions/{mission}/assignments"));
        let names = fs::read_dir(dir).into_iter().flatten();
        let slugs = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        slugs.filter(|slug| !slug.starts_with('.')).map(move |slug| format!("{mission}/{slug}"))
    };
    let with_status = |work: String| {
        let front = front(world, &folder(world, &work).join("assignment.md"));
        (work, front["status"].as_str().unwrap().to_owned())
    };
    MISSIONS.into_iter().flat_map(of_mission).map(with_status).collect()
}

fn front(world: &World, file: &Path) -> Value {
    world.front(file.to_str().unwrap())
}

pub fn records(world: &World, book: &Book) {
    let mut found = BTreeMap::new();
    for work in statuses(world).into_keys() {
        let dir = folder(world, &work);
        let read = |name| fs::read_to_string(dir.join(name)).unwrap();
        let names = ["assignment.md", "handoff.md", "plan.md", "scratchpad.md"];
        for word in names.map(read).concat().split_whitespace() {
            if word.starts_with(MARK) {
                assert_eq!(found.insert(word.to_owned(), work.clone()), None, "{word} is doubled");
            }
        }
        let handoffs = read("handoff.md").matches("\n## ").count();
        assert_eq!(front(world, &dir.join("handoff.md"))["handoffCount"], handoffs, "{work}");
    }
    println!("records found: {}", found.len());
    for (mark, work) in &book.written {
        assert_eq!(found.remove(mark).as_ref(), Some(work), "{mark} is lost");
    }
    found.retain(|mark, _| !book.in_doubt.contains(mark));
    assert_eq!(found, BTreeMap::new(), "nobody wrote these");
}

fn problems(world: &World, area: &str) -> Vec<String> {
    let report: Value = serde_json::from_str(&world.cli("doctor --json").finish().stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let problems = checks.filter(|check| check["status"] == "problem" && check["area"] == area);
    problems.map(|check| check["message"].as_str().unwrap().to_owned()).collect()
}

/// A kill between two files' replacements leaves one of them behind. `doctor` must name exactly
/// those, and mend them.
pub fn doctor(world: &World) {
    let statuses = statuses(world);
    let records = files_under(&world.path(".syntaur/state/claims"));
    let records = records.iter().filter(|file| file.extension().unwrap() == "json");
    let claimed: Vec<_> = records
        .map(|file| world.read_json(file.to_str().unwrap()))
        .map(|claim| ["missionSlug", "assignmentSlug"].map(|key| claim[key].clone()))
        .map(|names| names.map(|name| name.as_str().unwrap().to_owned()).join("/"))
        .collect();
    assert_eq!(claimed.iter().collect::<BTreeSet<_>>().len(), claimed.len());
    let lapsed = claimed.iter().filter(|work| statuses[*work] == "completed");
    let lapsed = lapsed.map(|work| format!("{work} is finished, but its claim was never ended"));

    let (stale, others): (BTreeSet<_>, BTreeSet<_>) =
        problems(world, "Store").into_iter().partition(|text| text.contains("out of date"));
    println!("left by kills: {stale:?} {others:?}");
    assert_eq!(others, lapsed.collect());
    assert_eq!(world.cli("rebuild --check").finish().code == Some(0), stale.is_empty());

    // A hook gives up on bookkeeping sooner than keep its host waiting. Nothing else may fail.
    let failures = fs::read_to_string(world.path(".syntaur/state/failures.jsonl"));
    let failures = failures.unwrap_or_default();
    println!("hooks that gave up waiting for a lock: {}", failures.lines().count());
    for failure in failures.lines() {
        println!("{failure}");
        assert!(failure.contains("cannot lock") || failure.contains("is locked"), "{failure}");
    }
    assert_eq!(problems(world, "Recorded failures").is_empty(), failures.is_empty());

    world.ok("doctor --fix");
    world.ok("doctor");
    world.ok("rebuild --check");

    let leftovers = || {
        let files = files_under(&world.path(".syntaur/missions"));
        files.iter().filter(|file| file.to_str().unwrap().contains(".tmp")).count()
    };
    println!("temporary files left by kills: {}", leftovers());
    world.ok("rebuild");
    assert_eq!(leftovers(), 0);
}

/// The ledger, the indexes, `list` and the dashboard all say what the files do.
pub fn listings(world: &World, dashboard: &Dashboard, book: &Book) {
    let statuses = statuses(world);
    assert!(book.created.iter().all(|work| statuses.contains_key(work)));
    assert!(book.completed.iter().all(|work| statuses[work] == "completed"));
    for (work, status) in &statuses {
        let (mission, slug) = work.split_once('/').unwrap();
        let index = world.read(&format!(".syntaur/missions/{mission}/_index-assignments.md"));
        let rows: Vec<_> = index.lines().filter(|row| row.contains(&format!("[{slug}]"))).collect();
        assert_eq!(rows.len(), 1, "{work}");
        assert_has(rows[0], &[&format!("| {status} |")]);
    }
    let by_name = |rows: &Value, mission| -> BTreeMap<_, _> {
        let names = column(rows, mission).into_iter().zip(column(rows, "slug"));
        names
            .map(|(mission, slug)| format!("{mission}/{slug}"))
            .zip(column(rows, "status"))
            .collect()
    };
    assert_eq!(by_name(&world.json("list"), "mission"), statuses);
    let shown = || by_name(&dashboard.get("/assignments")["assignments"], "missionSlug");
    eventually(|| (shown() == statuses).then_some(()));
}

/// Every agent has left or died by now.
pub fn sessions(world: &World) {
    let check = |row: &rusqlite::Row| row.get::<_, String>(0);
    assert_eq!(world.database().query_row("PRAGMA integrity_check", [], check).unwrap(), "ok");
    let rows = column(&world.json("sessions"), "status");
    assert!(!rows.is_empty() && !rows.contains(&"active".to_owned()), "{rows:?}");
}

pub fn journals(world: &World) {
    let sessions = world.path(".syntaur/state/sessions");
    assert!(sessions.join(CHATTERER).join("journal.1.jsonl").exists());
    let mut largest = 0;
    for file in files_under(&sessions) {
        let name = file.file_name().unwrap().to_str().unwrap();
        if name.starts_with("journal") {
            assert!(["journal.jsonl", "journal.1.jsonl"].contains(&name), "{name}");
            largest = largest.max(file.metadata().unwrap().len());
            for line in fs::read_to_string(&file).unwrap().lines() {
                serde_json::from_str::<Value>(line).unwrap();
            }
        }
    }
    println!("largest journal file: {largest} bytes");
    assert!(largest <= JOURNAL_FILE_BYTES);
}
