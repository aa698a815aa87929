//! Repositories that are set up in the less common ways that git documents.

use crate::support::{World, assert_has, column, fake_token};

const TREE: &str = "app/.syntaur/worktrees/schema";

/// Whether the hook lets a credential into the file, which has to be whether git ignores it.
#[track_caller]
fn assert_ignored(world: &World, name: &str, expected: bool) {
    let by_git = world.command("git").args(["check-ignore", "-q", name]).output().unwrap().status;
    let answer = world.claude("a").write_text(&format!("app/{name}"), &fake_token());
    assert_eq!((by_git.success(), answer.decision.is_empty()), (expected, expected), "{name}");
}

#[test]
fn ignore_rules_are_read_as_git_reads_them() {
    let world = World::new();
    world
        .write("app/.gitignore", b"# caf\xe9\n*.{env,pem}\nlocal/\n!local/kept\n/top.txt\n.KEYS\n");
    world.write("rules", "linked.txt\n");
    world.link("app/src/.gitignore", world.path("rules"));
    for (name, expected) in [
        ("a.env", false),
        ("local/kept", true),
        ("top.txt", true),
        ("src/top.txt", false),
        ("src/linked.txt", false),
        (".keys", false),
    ] {
        assert_ignored(&world, name, expected);
    }
    world.git("app", "config core.ignoreCase true");
    assert_ignored(&world, ".keys", true);
}

#[test]
fn the_excludes_file_is_the_one_that_git_would_use() {
    let world = World::new();
    world.write(".config/git/ignore", "default.txt\n");
    assert_ignored(&world, "default.txt", true);
    world.write("my ignores", "included.txt\n");
    world.write("more.conf", "[core]\n\texcludesFile = \"~/my ignores\" # mine\n");
    world.write(".gitconfig", "[include]\n\tpath = more.conf\n");
    assert_ignored(&world, "default.txt", false);
    assert_ignored(&world, "included.txt", true);
    world.git("app", "config core.excludesFile .none");
    assert_ignored(&world, "included.txt", false);
}

#[test]
fn a_tracked_file_is_not_ignored_in_any_kind_of_index() {
    for setting in ["index.version 2", "index.version 4", "core.splitIndex true"] {
        let world = World::new();
        world.git("app", &format!("config {setting}"));
        for (name, text) in [(".gitignore", ".env\n"), (".editorconfig", ""), (".env", "")] {
            world.write(&format!("app/{name}"), text);
        }
        world.git("app", "add -f .env");
        world.commit("app");
        assert_ignored(&world, ".env", false);
        world.write("app/.env", fake_token());
        world.git("app", "add -u");
        for line in ["check", "check --staged"] {
            assert_eq!(world.cli(line).finish().code, Some(1), "{setting}: {line}");
        }
    }
}

#[test]
fn asking_git_runs_none_of_the_repositorys_programs() {
    let world = World::new();
    world.write("app/.gitignore", ".env\n");
    world.write("app/.gitattributes", "*.md filter=a=b\n");
    world.commit("app");
    let agent = world.claude("a");
    agent.cli("grab schema --worktree").ok();
    for key in ["core.fsmonitor", "filter.a=b.clean"] {
        world.git("app", &format!("config {key} 'touch \"$HOME/ran\"'"));
    }
    world.write(&format!("{TREE}/README.md"), "HELLO\n");
    assert_eq!(agent.write_text(&format!("{TREE}/.env"), &fake_token()).decision, "");
    let commit = format!("cd {} && git add -A && git commit -m x", world.path(TREE).display());
    agent.assert_commands(&[(&commit, "pass")]);
    assert_has(&agent.cli("review").finish().stderr, &["uncommitted changes"]);
    assert!(!world.exists("ran"));
    world.git(TREE, "status");
    assert!(world.exists("ran"), "git alone does run them");
}

#[test]
fn a_commit_runs_no_filter_from_a_file_that_the_repositorys_settings_lead_to() {
    for setup in [
        "git config include.path ../../filters",
        "git config extensions.worktreeConfig true && cp ../filters .git/config.worktree",
        "cp -r .git ../shared && cp ../filters ../shared/config && echo ../../shared >.git/commondir",
    ] {
        let world = World::new();
        world.write("filters", "[FILTER \"a\"]\n\tclean = touch ../ran\n");
        world.write("app/.gitattributes", "*.md filter=a\n");
        world.commit("app");
        world.shell(setup).dir("app").ok();
        world.write("app/README.md", "HELLO\n");
        world.write("app/made.py", format!("key = '{}'\n", fake_token()));
        world.claude("a").assert_commands(&[("git add -A && git commit -m x", "credential")]);
        assert!(!world.exists("ran"), "{setup}");
        world.git("app", "status");
        assert!(world.exists("ran"), "git alone does run it: {setup}");
    }
}

#[test]
fn an_alias_is_found_wherever_git_finds_it() {
    let world = World::new();
    world.write("aliases", "[alias]\n\tst = status\n[alias]\n\tCO = \"checkout -q\" ; short\n");
    world.write(".gitconfig", "[include]\n\tpath = aliases\n");
    let commands = [("git -C ../other st", "pass"), ("git -C ../other co main", "outside")];
    world.claude("a").holding("schema").assert_commands(&commands);
}

#[test]
fn a_checkout_whose_git_folder_is_elsewhere_is_one_repository_with_its_worktrees() {
    let apart = |world: &World| {
        world.git("app", "init -q --separate-git-dir ../app.git");
        world.commit("app");
        "app"
    };
    let submodule = |world: &World| {
        world.commit("other");
        world.git("app", "-c protocol.file.allow=always submodule add -q ../other sub");
        "app/sub"
    };
    for set_up in [apart, submodule] {
        let world = World::new();
        let main = set_up(&world);
        world.write(&format!("{main}/.syntaur/hooks.yaml"), "guards: {secrets: off}\n");
        world.cli("trust --yes").dir(main).ok();
        world.cli("grab schema --worktree").dir(main).ok();
        let tree = format!("{main}/.syntaur/worktrees/schema");
        let workspace = &world.front("@schema/assignment.md")["workspace"];
        assert_eq!(workspace["repository"].as_str(), world.path(main).to_str());
        let answer = world.claude("a").at(&tree).write_text(&format!("{tree}/a"), &fake_token());
        assert_eq!(answer.decision, "", "{main}");
        world.silence("a", 60);
        world.ok("complete schema");
        assert_eq!(column(&world.json("prune"), "path"), [format!("~/{tree}")]);
    }
}

#[test]
fn a_branch_that_only_the_remote_has_is_followed_or_branched_from() {
    let world = World::new();
    world.commit("other");
    world.git("other", "switch -qc develop");
    world.write("other/pushed.txt", "");
    world.commit("other");
    world.git("other", "switch -q main");
    world.git("", "clone -q other clone");
    for (slug, flag, branch) in
        [("schema", "--parent-branch", "syntaur/billing/schema"), ("api", "--branch", "develop")]
    {
        world.ok(&format!("edit {slug} {flag} develop"));
        let grabbed = world.cli(&format!("grab {slug} --worktree")).dir("clone").json();
        assert_eq!(grabbed["branch"], branch);
        assert!(world.exists(&format!("clone/.syntaur/worktrees/{slug}/pushed.txt")));
        world.ok(&format!("complete {slug}"));
        if slug == "schema" {
            assert_eq!(column(&world.json("prune"), "removed"), ["true"]);
        }
    }
}

#[test]
fn prune_keeps_a_worktree_in_the_middle_of_a_rebase() {
    let world = World::new();
    world.commit("app");
    world.ok("grab schema --worktree");
    world.write(&format!("{TREE}/a"), "");
    world.commit(TREE);
    world.write(&format!("{TREE}/README.md"), "not committed\n");
    world.git(TREE, "-c 'sequence.editor=echo break >' rebase -qi --autostash main");
    world.ok("complete schema");
    assert_has(&world.ok("prune"), &["Kept", "a rebase is under way"]);
}

#[test]
fn check_sees_what_git_would_commit() {
    let world = World::new();
    let paths = |line: &str| {
        let printed = world.cli(&format!("{line} --format json")).finish().stdout;
        column(&serde_json::from_str(&printed).unwrap(), "path")
    };
    world.write("app/tests/key.txt", fake_token());
    world.write("app/.gitignore", "*.{env,pem}\n");
    world.commit("app");
    world.git("app", "mv tests/key.txt tests/same.txt");
    assert_eq!(paths("check --staged"), [""; 0]);
    world.git("app", "mv tests/same.txt live.txt");
    assert_eq!(paths("check --staged"), ["live.txt"]);
    world.git("app", &format!("commit -qm {}", fake_token()));
    world.git("app", "config i18n.logOutputEncoding UTF-16");
    assert_has(&paths("check --since HEAD~").join(" "), &["live.txt", "commit "]);
    world.write("app/a.env", fake_token());
    assert_eq!(paths("check"), ["a.env", "live.txt"]);
}
