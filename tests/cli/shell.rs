//! Shell commands under the boundary. Every command here is text for the hook; none is run.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{World, assert_has, assert_text, column};

#[test]
fn a_folder_is_judged_with_what_it_holds() {
    let world = World::new();
    world.write("app/docs/_draft.md", "");
    world.write("app/.cursor/rules/syntaur-protocol.mdc", "");
    world.write("other/.syntaur/context.json", "{}");
    world.claude("a").holding("schema").assert_commands(&[
        ("rm -rf * docs; chmod -R u+w .; prettier -w .; git checkout .; git clean -fd", "pass"),
        ("find . -name '*.json' -exec sed -i s/a/b/ {} +", "pass"),
        ("find . -name '*.json' -delete", "project-state"),
        ("rm -rf ~/app", "project-state"),
        ("git clean -fdx", "project-state"),
        ("git stash --all", "project-state"),
        ("cp -r ../other/. .", "project-state"),
        ("rm -r .cursor", "adapter-file"),
        ("rm -r @/memories", "derived"),
        ("cp -r docs @/resources/", "derived"),
        ("cp -r .cursor @/resources/; mkdir -p @/resources ~/other", "pass"),
    ]);
}

#[test]
fn a_partly_known_path_is_denied_only_if_it_cannot_be_open() {
    let world = World::new();
    world.claude("a").holding("schema").assert_commands(&[
        ("touch $x/y ~/$x/y @/assignments/$x/y /dev/$x src/$x", "pass"),
        ("touch ../other/$x", "outside"),
        ("touch ~/notes-$(date +%F).md", "outside"),
        ("touch @/resources/_$x", "derived"),
    ]);
}

#[test]
fn git_works_from_a_workspace_that_is_part_of_a_repository() {
    let world = World::new();
    world.write("app/web/index.html", "");
    let agent = world.claude("a").at("app/web");
    agent.cli("grab schema --workspace .").ok();
    agent.assert_commands(&[
        ("git add -A && git commit -m 'touch ../x' && git switch -c next", "pass"),
        ("prettier --write ..", "outside"),
        ("git -C ~/other commit -m x", "outside"),
    ]);
}

#[test]
fn catastrophes_are_denied_without_a_claim_and_nothing_less_is() {
    let world = World::new();
    world.commit("app");
    world.claude("b").holding("api --worktree");
    world.codex("a").at("other").assert_commands(&[
        ("rm -rf /", "root"),
        ("sudo rm -r --no-preserve-root /*", "root"),
        ("d=; rm -rf \"$d/\"", "root"),
        ("cd; rm -rf *", "home"),
        ("bash -c 'rm -fr \"$HOME\"'", "home"),
        ("find ~ -delete", "home"),
        (
            "python3 -c 'import shutil, os; shutil.rmtree(os.path.expanduser(\"~/.syntaur\"))'",
            "store",
        ),
        ("rm -r ~/.syntaur/missions", "store"),
        ("rm -rf ../app", "other-worktree"),
        ("git -C ../app clean -ffdx", "other-worktree"),
        ("mkfs.ext4 /dev/sdb1", "format"),
        ("mkfs -t ext4 $device", "format"),
        ("dd if=x.iso of=/dev/nvme0n1", "disk"),
        ("cat x > /dev/sda", "disk"),
        (":(){ :|:& };:", "fork-bomb"),
        ("git commit -m 'never rm -rf / or mkfs /dev/sda; :(){ :|:& };:'", "pass"),
        ("cat > notes <<E\nrm -rf ~\nE", "pass"),
        ("rm -rf ~/other ~/.cache/* \"$unset/\" '~'; rm ~/*.log", "pass"),
        ("mkfs.ext4 disk.img; dd if=/dev/sda of=/dev/null; echo > /dev/shm/x", "pass"),
        (
            "mv ~/.syntaur ~/.syntaur.old; git -C ../app clean -fd; find ~ -name '*.tmp' -delete",
            "pass",
        ),
    ]);
}

#[test]
fn an_allowed_path_opens_until_it_is_removed_or_the_claim_ends() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    world.ok("allow ../other ~/.syntaur/missions/billing/mission.md");
    agent.assert_rules(&[
        ("other/a", "pass"),
        ("other/.syntaur/hooks.yaml", "project-state"),
        ("@/mission.md", "pass"),
        ("@/agent.md", "mission-file"),
    ]);
    assert_eq!(
        world.json("allow --list"),
        json!(["~/other", "~/.syntaur/missions/billing/mission.md"])
    );
    world.ok("allow --remove ../other");
    agent.assert_rules(&[("other/a", "outside")]);
    assert_has(&world.fails("allow --remove ../other"), &["not among"]);
    assert_has(&world.fails("allow ~"), &["no boundary"]);
    world.ok("release");
    agent.cli("grab schema").ok();
    assert_eq!(world.json("allow --list"), json!([]));
}

#[test]
fn running_in_the_main_checkout_draws_one_warning() {
    let world = World::new();
    world.commit("app");
    let agent = world.claude("a").holding("schema --worktree");
    assert_eq!(agent.bash("cd .syntaur/worktrees/* && cargo test; syntaur show").text, "");
    let answer = agent.bash("cargo test");
    assert_eq!((&*answer.decision, answer.rule()), ("", "main-checkout"));
    assert_eq!(agent.bash("make").text, "");
}

#[test]
fn only_what_uses_the_main_checkouts_files_draws_the_warning() {
    let world = World::new();
    world.commit("app");
    let agent = world.claude("a").holding("schema --worktree");
    let tree = ".syntaur/worktrees/schema";
    let warns = |command: &str| {
        let report = agent.cli("explain --command").arg(command).json();
        report["findings"][0]["rule"] == "main-checkout"
    };
    assert!(world.exists(&format!("app/{tree}")));
    for command in [
        "git show main:README.md; git reflog; git log -3 -- README.md; git diff main..HEAD",
        "ls .git; cat .git/HEAD; ls -l ~; echo README.md; date; gh pr view 1",
        &format!("git -C {tree} status; cat {tree}/README.md; env -C {tree} make"),
    ] {
        assert!(!warns(command), "{command}");
    }
    for command in ["git status", "git diff main", "cat README.md", "rg x", "go vet", "nice make"] {
        assert!(warns(command), "{command}");
    }
}

#[test]
fn a_command_is_read_as_the_hosts_shell_would_run_it() {
    let world = World::new();
    let mut agent = world.claude("a").holding("schema");
    let by_index = "a=(out ../blog/e); touch ${a[1]}";
    agent.vars = vec![("SHELL", "/bin/bash".into())];
    agent.assert_commands(&[(by_index, "outside")]);
    agent.vars = vec![("SHELL", "/bin/zsh".into())];
    agent.assert_commands(&[
        (by_index, "pass"),
        ("echo x >! ~/blog/a", "outside"),
        ("for f (a b) touch ~/blog/$f", "outside"),
        ("noglob touch ~/blog/a", "outside"),
        ("ls *.txt(N); echo x > ~/blog/a", "outside"),
    ]);
}

#[test]
fn a_fetch_elsewhere_passes_and_a_new_worktree_is_told_the_way() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.assert_commands(&[
        ("git -C ../other fetch --prune origin main", "pass"),
        ("git -C ../other fetch origin main:main", "outside"),
        ("git -C ../other pull", "outside"),
    ]);
    let answer = agent.bash("git worktree add ../app.worktrees/x");
    assert_eq!(answer.decision, "deny");
    assert_has(&answer.text, &["`syntaur grab ASSIGNMENT --worktree`"]);
}

#[test]
fn a_link_back_to_the_main_checkout_is_never_called_the_agents_copy() {
    let world = World::new();
    world.commit("app");
    let agent = world.claude("a").holding("schema --worktree");
    let tree = "app/.syntaur/worktrees/schema";
    world.write("app/.env", "A=1\n");
    world.link(&format!("{tree}/.env"), world.path("app/.env"));
    world.link(&format!("{tree}/cache"), world.path("app/cache"));
    for (written, link) in [
        (format!("{tree}/.env"), ".env"),
        ("app/.env".to_owned(), ".env"),
        (format!("{tree}/cache/deep/a"), "cache"),
    ] {
        let answer = agent.write(&written);
        assert_eq!(answer.rule(), "outside");
        assert_has(&answer.text, &[&format!("~/{tree}/{link} is a link"), "syntaur allow"]);
        assert!(!answer.text.contains("your copy is"), "{}", answer.text);
    }
}

#[test]
fn a_nested_worktree_is_closed_by_its_record_and_a_linked_mission_by_its_target() {
    let world = World::new();
    world.commit("app");
    std::fs::rename(world.path("@/"), world.path("app/billing")).unwrap();
    world.link(".syntaur/missions/billing", world.path("app/billing"));
    world.git("app", "worktree add -q nested");
    let _other = world.codex("b").at("app/nested").holding("api");
    std::fs::remove_dir_all(world.path("app/nested/.syntaur")).unwrap();
    let agent = world.claude("a").holding("schema");
    agent.assert_rules(&[
        ("app/nested/a", "other-worktree"),
        ("@/mission.md", "mission-file"),
        ("@schema/notes.txt", "pass"),
    ]);
    agent.assert_commands(&[("git -C nested commit -m x", "other-worktree")]);
}

#[test]
fn explain_shows_the_claim_the_effects_and_the_verdict() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let command = "explain --command 'make > log; rm -r ../other; tar xf x.tar -C /var/tmp/$x'";
    assert_text!(
        agent.cli(command).ok()
            + &world.ok("explain README.md")
            + &world.cli("explain x").dir("other").ok()
    );
    let json = world.json("explain ../other/a");
    assert_eq!(
        json["findings"][0]["problem"],
        agent.write("other/a").text.lines().next().unwrap().split_once("): ").unwrap().1
    );
}

#[test]
fn the_log_has_verdicts_programs_and_paths_but_no_command_text() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.bash("make private-target | tee out.log");
    agent.bash("echo private > ../other/a");
    assert_text!(world.ok("log"));
    assert_eq!(column(&world.json("log --denied"), "paths"), [r#"["~/other/a"]"#]);
    assert_eq!(column(&world.json("log -n 1"), "verdict"), ["deny"]);
    assert!(!world.read(".syntaur/state/sessions/a/journal.jsonl").contains("private"));

    let mut follower = world.cli("log --denied --follow --json").spawn();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!(next()["tool"], "Bash");
    agent.write("other/b");
    assert_eq!(next()["tool"], "Write");
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
fn what_a_command_changed_is_listed_and_followed() {
    let world = World::new();
    let mut agent = world.claude("a").holding("schema");
    agent.bash("touch never-ran");
    agent.ran("mv *.md GUIDE.txt", || world.git("app", "mv -k README.md GUIDE.txt").clear());
    agent.cwd = world.path("@/");
    agent.ran("echo '# Pitfall' > memories/pitfall.md", || {
        world.write("@/memories/pitfall.md", "# Pitfall\n");
    });
    assert_has(&world.read("@/memories/_index.md"), &["pitfall.md"]);
    agent.agreed("complete --force").ok();
    assert_eq!(world.json("show schema")["touchedFiles"], json!(["GUIDE.txt", "README.md"]));
}

#[test]
fn monitor_and_powershell_are_bounded_too() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    assert_eq!(agent.call("Monitor", json!({"command": "tail -f x > ../y"})).rule(), "outside");
    assert_eq!(agent.call("Monitor", json!({"ws": "ws://localhost"})).rule(), "pass");
    assert_eq!(
        agent.call("PowerShell", json!({"command": "1 | Out-File ..\\y"})).rule(),
        "outside"
    );
}

#[test]
fn the_log_has_a_session_whose_start_the_hook_never_saw() {
    let world = World::new();
    world.ok("grab schema");
    world.codex("late").bash("touch ../other/a");
    assert_eq!(column(&world.json("log --denied"), "sessionId"), ["late"]);
}

#[test]
fn a_name_that_is_not_known_yet_is_asked_for_by_its_folder() {
    let world = World::new();
    let answer = world.claude("a").holding("schema").bash("touch ../other/$(date +%s).md");
    assert!(answer.text.contains("`syntaur allow '~/other'` puts"), "{}", answer.text);
}

#[test]
fn a_hosts_own_command_for_turning_the_plugin_off_is_put_to_the_user() {
    let world = World::new();
    let agent = world.claude("a");
    for (command, decision) in [
        ("claude plugin disable syntaur@skills-dir", "ask"),
        ("claude plugin uninstall -s user syntaur", "ask"),
        ("claude plugin disable --all", "ask"),
        ("codex plugin remove syntaur@syntaur", "ask"),
        ("codex features disable hooks", "ask"),
        ("claude plugin disable other@place; claude plugin list; codex plugin remove --help", ""),
    ] {
        assert_eq!(agent.bash(command).decision, decision, "{command}");
    }
}

#[test]
fn a_denial_of_several_paths_says_once_where_the_agent_may_write() {
    let world = World::new();
    let text = world.claude("a").holding("schema").bash("touch ../other/a ../other/b").text;
    let counts = ["you may not write", "you may write in", "syntaur allow"];
    assert_eq!(counts.map(|words| text.matches(words).count()), [2, 1, 2], "{text}");
}

#[test]
fn the_command_for_the_users_terminal_never_has_a_guessed_or_misplaced_word() {
    let world = World::new();
    let agent = world.codex("c").holding("schema");
    let unknown = r#"syntaur allow "$(git config a.b)/x""#;
    assert!(agent.bash(unknown).text.ends_with(unknown));
    assert!(agent.bash("syntaur allow -- ../x").text.ends_with("--mission billing -- ../x"));
}

#[test]
fn the_claims_themselves_cannot_be_allowed() {
    let world = World::new();
    world.ok("grab schema");
    for path in ["state", "state/claims", "missions"] {
        assert_has(&world.fails(&format!("allow ../.syntaur/{path}")), &["no boundary"]);
    }
}
