//! `syntaur check`.

use serde_json::{Value, json};

use crate::support::{World, assert_has, assert_text, fake_token};

/// The exit status, and `path:line guard level` for each finding.
fn check(world: &World, arguments: &str) -> (i32, Vec<String>) {
    let done = world.cli(&format!("check --format json {arguments}")).finish();
    let rows: Vec<Value> = serde_json::from_str(&done.stdout).expect(&done.stderr);
    let line = |row: &Value| {
        format!("{}:{} {} {}", row["path"], row["line"], row["guard"], row["level"])
            .replace('"', "")
    };
    (done.code.unwrap(), rows.iter().map(line).collect())
}

#[test]
fn files_are_checked_as_git_sees_them() {
    let world = World::new();
    world.write("app/.gitignore", "dist\n");
    world.write("app/dist/a.py", "eval(x)\n");
    world.write("app/image.png", format!("\0{}", fake_token()));
    world.write("app/.github/workflows/ci.yml", "steps:\r\n  - uses: some/tool@v1\r\n");
    world.write("app/my src/a.py", b"# caf\xe9\neval(x)\n");
    assert_eq!(
        check(&world, ""),
        (
            0,
            vec![
                ".github/workflows/ci.yml:2 unpinned-actions warn".into(),
                "my src/a.py:2 unsafe-eval warn".into()
            ]
        )
    );
    assert_eq!(
        check(&world, "--strict 'my src' 'my src/a.py'"),
        (1, vec!["my src/a.py:2 unsafe-eval warn".into()])
    );
    world.write("app/key.txt", fake_token());
    let done = world.cli("check").finish();
    assert_eq!(done.code, Some(1));
    assert_text!(done.stdout + &done.stderr);
    let sarif: Value =
        serde_json::from_str(&world.cli("check --format sarif 'my src'").ok()).unwrap();
    let place = json!({"artifactLocation": {"uri": "my%20src/a.py"}, "region": {"startLine": 2}});
    assert_eq!(sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"], place);
    assert_has(&world.fails("check missing"), &["cannot read", "missing"]);
}

#[test]
fn staged_and_since_judge_only_what_is_added() {
    let world = World::new();
    world.write("app/old.py", "eval(a)\n");
    world.git("app", "add -A");
    assert_eq!(check(&world, "--staged").1, ["old.py:1 unsafe-eval warn"]);
    world.commit("app");
    world.git("app", "switch -qc work");
    world.git("app", "mv old.py moved.py");
    world.write("app/README.md", format!("hello\n{}\n", fake_token()));
    world.git("app", "add -A");
    world.write("app/README.md", "hello\n");
    assert_eq!(check(&world, "--staged"), (1, vec!["README.md:2 secrets deny".into()]));

    world.git("app", &format!("commit -qam 'Use {}'", fake_token()));
    world.write("app/new.py", "eval(b)\n");
    let commit = world.git("app", "rev-parse --short HEAD");
    assert_eq!(
        check(&world, "--since main"),
        (
            1,
            vec![
                "new.py:1 unsafe-eval warn".into(),
                format!("commit {}:1 secrets deny", commit.trim())
            ]
        )
    );
    assert_has(&world.fails("check --since nowhere"), &["`nowhere`"]);
}

#[test]
fn a_commit_message_is_checked_without_its_diff() {
    let world = World::new();
    world.configure("guards: {attribution: deny}\n");
    let scissors = "# ------------------------ >8 ------------------------";
    world.write(
        "app/message",
        format!(
            "Fix\n\nCo-Authored-By: Claude <noreply@anthropic.com>\n{scissors}\n-{}\n",
            fake_token()
        ),
    );
    assert_eq!(
        check(&world, "--commit-msg message"),
        (1, vec!["message:3 attribution deny".into()])
    );
}

#[test]
fn fix_inserts_headers_and_changes_no_licence() {
    let world = World::new();
    world.write(
        "app/.syntaur/hooks.yaml",
        "guards:\n  license-header: {level: deny, identifier: MIT, exclude: ['*.md']}\n",
    );
    world.write("app/run.sh", "#!/bin/sh\r\nls\r\n");
    world.write("app/theirs.rs", "// SPDX-License-Identifier: GPL-2.0\n");
    assert_eq!(check(&world, "--fix"), (1, vec!["theirs.rs:1 license-header deny".into()]));
    assert_eq!(
        world.read("app/run.sh"),
        "#!/bin/sh\r\n# SPDX-License-Identifier: MIT\r\n\r\nls\r\n"
    );
    let before = world.snapshot("app");
    check(&world, "--fix");
    assert_eq!(world.snapshot("app"), before);
}

#[test]
fn fix_keeps_first_lines_first_and_leaves_what_it_would_break() {
    let world = World::new();
    world.write(
        "app/.syntaur/hooks.yaml",
        "guards:\n  license-header: {level: deny, identifier: MIT}\n",
    );
    let heads = [
        ("app/a.yaml", "#cloud-config\n"),
        ("app/Dockerfile", "# escape=`\n"),
        ("app/a.py", "#!python\n"),
        ("app/b.py", "# A tool.\n# coding: latin-1\n"),
    ];
    let fragile = [
        ("app/a.c", "/* spdx-license-identifier: MIT\n */\nint a;\n"),
        ("app/a.php", "<p>Hello</p>\n"),
        ("app/b.php", "<?php echo 1; ?>\n"),
        ("app/a.xml", "<?xml version='1.0'\n  encoding='UTF-8'?>\n<a/>\n"),
    ];
    for (path, text) in heads.iter().chain(&fragile) {
        world.write(path, text);
    }
    assert_eq!(check(&world, "--fix").1.len(), fragile.len());
    for (path, head) in heads {
        assert_eq!(world.read(path), format!("{head}# SPDX-License-Identifier: MIT\n"));
    }
    for (path, text) in fragile {
        assert_eq!(world.read(path), text);
    }
}

#[test]
fn a_text_file_that_cannot_be_checked_fails_the_check_until_it_is_excluded() {
    let world = World::new();
    world.write("app/wide.txt", b"\xff\xfeh\0i\0");
    assert_eq!(check(&world, "."), (1, vec![]));
    world.write("app/.syntaur/hooks.yaml", "guards:\n  secrets: {exclude: [wide.txt]}\n");
    world.cli("trust --yes").ok();
    assert_eq!(check(&world, "."), (0, vec![]));
}

#[test]
fn sarif_names_files_by_uris_from_the_top_of_the_repository() {
    let world = World::new();
    world.write("app/my src/é#1.py", "eval(x)\n");
    let printed = world.cli("check --format sarif").dir("app/my src").ok();
    let report: Value = serde_json::from_str(&printed).unwrap();
    let place = &report["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20src/%C3%A9%231.py");
}
