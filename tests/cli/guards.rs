//! hooks.yaml, trust, and the content guards through the hook. Each guard's own examples are
//! walked in `syntaur-hooks`.

use serde_json::json;

use crate::support::{World, assert_has, assert_text, column, fake_token, files_under};

#[test]
fn where_a_secret_is_going_decides() {
    let world = World::new();
    let (agent, token) = (world.claude("a"), fake_token());
    world.write("app/.gitignore", "*.env\n!shared.env\nbuild/\n");
    world.write("app/build/.gitignore", "!kept.txt\n");
    world.write("app/.git/info/exclude", "mine.txt\n");
    world.write(".config/git/ignore", "global.txt\n");
    world.write("app/tracked.env", "");
    world.git("app", "add --force tracked.env");
    for (name, verdict) in [
        ("app/config.py", "deny"),
        ("app/tracked.env", "deny"),
        ("app/api-spec.yaml", "deny"),
        ("app/ab-testing/test.py", "deny"),
        ("app/shared.env", "deny"),
        ("@schema/scratchpad.md", "deny"),
        ("app/tests/fixtures/a.json", "warn"),
        ("app/client_test.go", "warn"),
        ("notes.txt", "warn"),
        ("app/local.env", "pass"),
        ("app/build/kept.txt", "pass"),
        ("app/mine.txt", "pass"),
        ("app/global.txt", "pass"),
    ] {
        let answer = agent.write_text(name, &format!("key={token}\n"));
        let found = if answer.text.is_empty() {
            "pass"
        } else if answer.decision.is_empty() {
            "warn"
        } else {
            &answer.decision
        };
        assert_eq!(found, verdict, "{name}");
        assert!(!answer.text.contains(&token));
    }
    world.write("app/local.env", format!("key={token}\n"));
    world.write("app/known.py", format!("key = '{token}'\n"));
    agent.assert_commands(&[
        (&format!("git commit -m 'Rotate {token}'"), "credential"),
        (&format!("syntaur progress 'Using {token}'"), "credential"),
        (&format!("sed -i 's/hello/{token}/' README.md"), "credential"),
        (&format!("cat > a.py <<E\nuser = '$(whoami)'\nkey = '{token}'\nE"), "credential"),
        (
            &format!("git apply <<E\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+{token}\nE"),
            "credential",
        ),
        (
            &format!("python3 -c 'with open(\"a.txt\", \"w\") as f: f.write(\"{token}\")'"),
            "credential",
        ),
        ("cp local.env example.txt", "credential"),
        ("mv known.py renamed.py; cp local.env second.env", "pass"),
        (&format!("echo new.cfg >> .gitignore && echo {token} > new.cfg"), "pass"),
        (&format!("TOKEN={token} make deploy; curl -H 'Authorization: {token}' localhost"), "pass"),
    ]);
    for file in files_under(&world.path(".syntaur/state")) {
        assert!(!std::fs::read_to_string(&file).unwrap().contains(&token), "{}", file.display());
    }
}

#[test]
fn a_warning_is_given_once_in_a_session() {
    let world = World::new();
    let (agent, code) = (world.claude("a"), "eval(x)\n");
    let first = agent.write_text("app/a.py", code);
    assert_eq!(first.decision, "");
    assert_text!(first.text);
    assert_eq!(agent.write_text("app/a.py", &format!("import os\n{code}")).text, "");
    assert_eq!(agent.write_text("app/a.py", "eval(y)\n").rule(), "code");
    assert_eq!(world.codex("b").patch("*** Add File: a.py\n+eval(x)").rule(), "code");
}

#[test]
fn a_project_tightens_freely_and_loosens_only_as_trusted() {
    let world = World::new();
    let agent = world.claude("a");
    let decisions = || {
        let secret = format!("{}\n", fake_token());
        [
            agent.write_text("app/a.py", "eval(x)\n"),
            agent.write_text("app/a.txt", &secret),
            agent.write_text("app/vendor/a.txt", &secret),
        ]
        .map(|answer| answer.decision)
    };
    let settings = "exclude: [vendor]\nguards:\n  unsafe-eval: deny\n  secrets: ask\n";
    world.write("app/.syntaur/hooks.yaml", settings);
    assert_has(&agent.start("startup").notice, &["not trusted", "syntaur trust"]);
    assert_eq!(agent.bash("ls").notice, "");
    assert_eq!(decisions(), ["deny", "deny", "deny"]);
    let refused = world.cli("trust").finish();
    assert_has(&refused.stdout, &["lowers secrets from deny to ask", "excludes vendor"]);
    assert_eq!((refused.code, decisions()[1].as_str()), (Some(1), "deny"));

    world.ok("trust --yes");
    assert_eq!(decisions(), ["deny", "ask", ""]);
    assert_text!(world.ok("guards"));
    world.write("app/.syntaur/hooks.yaml", format!("{settings}# changed\n"));
    assert_eq!(decisions()[1], "deny");
    world.write("app/.syntaur/hooks.yaml", settings);
    world.ok("trust --revoke");
    assert_eq!(decisions()[1], "deny");
}

#[test]
fn trust_covers_the_repositorys_worktrees_and_no_copy() {
    let world = World::new();
    world.trust("guards: {secrets: off}\n");
    world.commit("app");
    world.git("app", "worktree add -q ../linked");
    world.write("other/.syntaur/hooks.yaml", world.read("app/.syntaur/hooks.yaml"));
    world.write("forged/.syntaur/hooks.yaml", world.read("app/.syntaur/hooks.yaml"));
    world.write("forged/.git", world.read("linked/.git"));
    let level = |dir| {
        world
            .cli("guards")
            .dir(dir)
            .json()
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["id"] == "secrets")
            .unwrap()["level"]
            .clone()
    };
    assert_eq!(["app", "linked", "other", "forged"].map(level), ["off", "off", "deny", "deny"]);
}

#[test]
fn levels_and_strict_come_from_the_users_file() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    world.configure("\u{feff}# mine\r\nstrict: true\r\nguards:\r\n  records: Off\r\n  question-options: warn\r\n");
    assert_eq!(agent.write_text("app/a.py", "eval(x)\n").decision, "deny");
    assert_eq!(agent.write_text("@schema/assignment.md", "gone").decision, "");
    let question =
        json!({"questions": [{"question": "Which?", "options": [{"label": "A"}, {"label": "B"}]}]});
    let nudge = agent.call("AskUserQuestion", question);
    assert_eq!((&*nudge.decision, nudge.rule()), ("", "unmarked"));
    world.configure("guards: {boundaries: warn}\n");
    assert_eq!(agent.bash("syntaur trust --yes").decision, "ask");
    let answer = agent.write("other/a");
    assert_eq!((&*answer.decision, answer.rule()), ("", "outside"));
    world.configure("guards: {boundaries: ask}\n");
    assert_has(
        &world.codex("a").bash("touch ../other/a").text,
        &["cannot ask", "~/app' && touch ../other/a"],
    );
}

#[test]
fn own_rules_look_at_text_names_git_and_commands() {
    let world = World::new();
    world.write("app/.syntaur/hooks.yaml", r"rules:
  - {id: no-print, paths: ['src/**/*.py'], pattern: '\bprint\(', level: deny, message: Use the logger.}
  - {id: no-spaces, target: path, pattern: ' ', level: deny}
  - {id: no-wip, target: git, pattern: '(?i)^wip', level: deny}
  - {id: no-force, target: command, pattern: '^git push .*--force$', level: ask}
  - {id: no-audit, terms: [überprüfung], level: deny}
  - hedging
  - {id: slow, pattern: '^(a+)+b$', level: deny}
");
    world.write(
        "app/src/nested/.syntaur/hooks.yaml",
        "# It cannot take the place of the one above.\n",
    );
    let agent = world.claude("a");
    assert_has(
        &agent.write_text("app/src/a.py", "x = 1\nprint(x)\n").text,
        &["rules/no-print", "src/a.py:2", "Use the logger."],
    );
    agent.assert_commands(&[
        (
            "echo 'print(x)' > tools/a.py; echo 'print(x)  # syntaur:allow no-print' > src/a.py",
            "pass",
        ),
        ("touch 'my file'", "no-spaces"),
        ("echo Überprüfung > a.txt", "no-audit"),
        ("echo 'print(x)' > src/nested/a.py", "no-print"),
        ("git commit -m 'WIP: parser'", "no-wip"),
        ("make && sudo git push origin --force", "no-force"),
        ("echo git push --force", "pass"),
        (&format!("echo {} > a.txt", "a".repeat(5000)), "pass"),
    ]);
}

#[test]
fn a_broken_file_names_its_line_and_leaves_the_defaults() {
    let world = World::new();
    let mut messages = String::new();
    for settings in [
        "guards:\n  boundaries: off\n  secrts: off\n",
        "guards:\n  secrets: dney\n",
        "strict: true\nGuards: {}\n",
        "guards:\n  secrets:\n    level: warn\n    tokens: 5\n",
        "guards:\n  secrets: [\n",
        "rules:\n  - use: hedging\n  - use: hedgin\n",
        "rules:\n  - id: a\n    pattern: '(?<=a)b'\n",
        "rules:\n  - id: a\n",
        "exclude:\n  - ok\n  - 'a[b'\n",
        "on-edit:\n  - run: eslint --fix {file}\n",
        "on-edit:\n  - run: [sh, -c, 'eslint {file}']\n",
        "before-commit:\n  - run: [make]\n    timeout: soon\n",
        "notify:\n  - log: a\n    webhook: https://example.com/private\n",
        "notify:\n  - https://example.com/private\n",
        "exclude: [*.js]\n",
        "before-complete:\n  - cargo test\n",
        "budget: {warn-at: 0.8}\n",
        "notify:\n  - log: a\n    events: [blocekd]\n",
    ] {
        world.configure(settings);
        messages += world.fails("guards").lines().next().unwrap();
        messages += "\n";
        let answer = world.claude("a").write_text("app/a.txt", &fake_token());
        assert!(answer.decision == "deny" && answer.notice.contains("hooks.yaml:"), "{settings}");
        assert_eq!(world.claude("a").bash("ls").notice, "");
    }
    assert_text!(messages);
    assert_has(&world.cli("doctor").finish().stdout, &["hooks.yaml:3"]);
}

#[test]
fn init_proposes_checks_for_what_it_finds_and_overwrites_nothing() {
    let world = World::new();
    world.write("app/Cargo.toml", "[package]\nedition = \"2024\"\n");
    world.write(
        "app/package.json",
        r#"{"scripts": {"lint": "x", "test": "y"}, "devDependencies": {"prettier": "3"}}"#,
    );
    world.write("app/pyproject.toml", "[tool.ruff]\n");
    world.write("app/uv.lock", "");
    world.write("app/go.mod", "");
    let defaults = world.json("guards");
    assert_has(&world.ok("guards init"), &["syntaur trust"]);
    assert_text!(world.read("app/.syntaur/hooks.yaml"));
    assert_eq!(world.json("guards"), defaults);
    assert_eq!(world.git("app", "status --short -uall .syntaur"), "?? .syntaur/hooks.yaml\n");
    assert_has(&world.fails("guards init"), &["exists already"]);
}

#[test]
fn every_commented_example_that_init_writes_is_valid() {
    let world = World::new();
    world.ok("guards init --user");
    let commented = world.read(".config/syntaur/hooks.yaml");
    let is_setting = |line: &&str| line.starts_with(' ') || line.ends_with(':');
    world.configure(
        &commented
            .lines()
            .filter_map(|line| line.strip_prefix("# "))
            .filter(is_setting)
            .collect::<Vec<_>>()
            .join("\n"),
    );
    assert!(column(&world.json("guards"), "id").contains(&"rules/no-print".to_owned()));
}

#[test]
fn the_committed_schema_is_current() {
    let committed = include_str!("../../docs/hooks.schema.json");
    assert!(
        World::empty().ok("guards schema") == committed,
        "run `syntaur guards schema > docs/hooks.schema.json`"
    );
}

#[test]
fn a_credential_in_a_name_is_repeated_nowhere() {
    let (world, token) = (World::new(), fake_token());
    let agent = world.claude("a").holding("schema");
    let answer = agent.bash(&format!("{token}; touch ../other/{token}.txt"));
    assert_has(&answer.text, &["other/[credential].txt"]);
    assert!(!(answer.text + &world.ok("log")).contains(&token));
}
