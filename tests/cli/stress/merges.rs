//! Eight agents hand in and merge work, in each kind of repository, while their merges are killed.

use std::collections::HashSet;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::setting;
use crate::support::World;

const AGENTS: usize = 8;
/// Each branch passes alone. A merge fails if it brings two files called `*.rival` together.
const CHECK: &str = "before-complete: [{run: [sh, -c, \
                     'test $(ls | grep -c rival) -lt 2 && git rev-parse HEAD >>~/passed']}]";

struct Piece {
    slug: String,
    tree: String,
    /// A file that was never committed.
    loose: Option<String>,
}

fn merge_and_kill(world: &World, dir: &str, slug: &str, dice: &mut Rng) {
    let mut merge = world.command(crate::support::executable("syntaur"));
    merge.args(["merge", slug]).args(dice.bool().then_some("--squash"));
    merge.current_dir(world.path(dir)).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    let mut merge = merge.spawn().unwrap();
    std::thread::sleep(Duration::from_millis(dice.u64(..600)));
    let kill = if dice.bool() { kill_process } else { kill_process_group };
    let _ = kill(Pid::from_child(&merge), Signal::KILL);
    merge.wait().unwrap();
}

fn do_piece(world: &World, dir: &str, slug: String, dice: &mut Rng) -> Piece {
    let cli = |line: String| world.cli(&line).dir(dir);
    cli(format!("create-assignment {slug} --mission billing")).ok();
    cli(format!("edit {slug} --parent-branch main")).ok();
    let grabbed = cli(format!("grab {slug} --worktree")).json();
    let tree = grabbed["workspaceRoot"].as_str().unwrap()["~/".len()..].to_owned();
    world.write(&format!("{tree}/{slug}.big"), format!("{slug}\n"));
    match dice.u8(..6) {
        0 => world.write(&format!("{tree}/list.txt"), &slug),
        1 if !world.git(&tree, "ls-files").contains("rival") => {
            world.write(&format!("{tree}/{slug}.rival"), "");
        }
        _ => {}
    }
    world.commit(&tree);
    cli(format!("{} {slug}", dice.choice(["review", "complete"]).unwrap())).ok();
    let loose = (dice.u8(..6) == 0).then(|| format!("{tree}/loose.txt"));
    loose.as_ref().inspect(|file| world.write(file, &slug));
    for _ in 0..dice.u8(1..3) {
        merge_and_kill(world, dir, &slug, dice);
    }
    Piece { slug, tree, loose }
}

/// `dir` is where the user is. Files called `*.big` may pass through a filter.
fn stress(world: &World, dir: &str) {
    let seed = setting("SYNTAUR_STRESS_SEED", 1);
    println!("seed: {seed}");
    world.configure(CHECK);
    world.git(dir, "config core.logAllRefUpdates true");
    let start = world.git(dir, "rev-parse main");
    let mut dice = Rng::with_seed(seed);
    let pieces: Vec<_> = std::thread::scope(|scope| {
        let agent = |number| {
            let mut dice = dice.fork();
            let rounds = 0..setting("SYNTAUR_STRESS_ROUNDS", 2);
            scope.spawn(move || {
                rounds
                    .map(|round| do_piece(world, dir, format!("w{number}-{round}"), &mut dice))
                    .collect::<Vec<_>>()
            })
        };
        let agents: Vec<_> = (0..AGENTS).map(agent).collect();
        agents.into_iter().flat_map(|agent| agent.join().unwrap()).collect()
    });
    let last = world.cli("merge --all --json").dir(dir).finish();
    let reports: Vec<serde_json::Value> = serde_json::from_str(&last.stdout).unwrap();
    for report in reports.iter().filter(|it| it["merged"] == false) {
        assert!(report["setback"].is_object(), "{report}");
    }

    let passed = world.read("passed") + &start;
    let visited =
        world.git(dir, "reflog --format=%H main") + &world.git(dir, "rev-list --first-parent main");
    let earlier: HashSet<_> =
        world.git(dir, &format!("rev-list {start}")).lines().map(str::to_owned).collect();
    for commit in visited.lines().filter(|it| !earlier.contains(*it)) {
        assert!(passed.contains(commit), "main was at {commit}, which never passed");
    }
    let (log, files) =
        (world.git(dir, "log --first-parent main"), world.git(dir, "ls-tree --name-only main"));
    for Piece { slug, tree, loose } in &pieces {
        let merges = log.matches(&format!("Assignment: billing/{slug}\n")).count();
        let is_left = reports.iter().any(|it| it["slug"] == **slug && it["merged"] == false);
        assert_eq!(merges, usize::from(!is_left), "{slug}");
        assert_eq!(files.contains(&format!("{slug}.big")), !is_left, "{slug}");
        assert_eq!(world.exists(&format!("{tree}/{slug}.big")), is_left, "{slug}");
        assert!(is_left || world.status(slug) == "completed");
        assert!(loose.iter().all(|file| world.read(file) == *slug));
    }
    assert!(log.matches("Assignment:").count() >= AGENTS / 2);
    assert!(!world.git(dir, "worktree list").contains("_merge"));
    world.git(dir, "fsck --no-dangling");
}

#[test]
fn with_a_dirty_main_checkout_and_a_filter() {
    let world = World::with_history();
    world.git("app", "config filter.big.clean 'tr a-z A-Z'");
    world.git("app", "config filter.big.smudge 'tr A-Z a-z'");
    world.write("app/.gitattributes", "*.big filter=big\n");
    world.commit("app");
    world.write("app/README.md", "edited\n");
    world.write("app/notes.txt", "untracked\n");
    stress(&world, "app");
    assert_eq!(world.git("app", "status --porcelain"), " M README.md\n?? notes.txt\n");
    let files = world.git("app", "ls-files *.big");
    let file = files.lines().next().unwrap();
    assert_eq!(
        world.git("app", &format!("show main:{file}")),
        world.read(&format!("app/{file}")).to_uppercase()
    );
    assert!(world.read(&format!("app/{file}")).starts_with('w'));
}

#[test]
fn with_signed_commits_and_a_parent_that_is_checked_out_nowhere() {
    let world = World::with_history();
    let signature = "-----BEGIN PGP SIGNATURE-----\\n\\nmade up\\n-----END PGP SIGNATURE-----\\n";
    world.write_script(
        "../bin/gpg",
        &format!("cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED ' >&2; printf -- '{signature}'"),
    );
    world.git("app", "config commit.gpgSign true");
    world.git("app", "checkout -qb elsewhere");
    stress(&world, "app");
    assert!(world.git("app", "cat-file commit main").contains("gpgsig"));
    assert_eq!(world.git("app", "status --porcelain --branch"), "## elsewhere\n");
}

#[test]
fn in_a_bare_repository_with_a_submodule() {
    let world = World::with_history();
    world.git("", "config --global protocol.file.allow always");
    world.commit("other");
    world.git("app", &format!("submodule -q add '{}' library", world.path("other").display()));
    world.commit("app");
    world.git("", "clone -q --bare app bare.git");
    world.git("bare.git", "worktree add -q ../main main");
    stress(&world, "main");
    assert_eq!(world.git("main", "status --porcelain"), "");
}
