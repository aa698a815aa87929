//! Every guard's examples, through every way of writing.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use syntaur_core::hosts::Host;
use syntaur_core::policy::rules::{READY_MADE, Target};
use syntaur_core::policy::{Guard, Policy};
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::Git;
use syntaur_core::sys::paths;
use syntaur_core::sys::paths::Resolver;

use super::{
    Draft, Example, Written, actions, attribution, dependencies, eval, license, rule_budget,
    secrets,
};
use crate::context::CallContext;
use crate::effects::Effects;
use crate::guards::{Finding, Judgement, plans, questions};
use crate::hosts::{self, Event};

const SETTINGS: &str = "guards:
  license-header: {identifier: MIT, exclude: [vendor]}
  attribution: warn
  question-options: warn
  plan-location: {folder: docs/plans}
  rule-budget: warn
rules:
  - {use: forbidden-terms, terms: [phase 2, C++]}
  - use: numeric-prefixes
  - use: scratch-naming
  - use: hedging
  - use: completion-claims
";

struct Project {
    env: Env,
    _cleanup: tempfile::TempDir,
}

impl Project {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().canonicalize().unwrap();
        let project =
            Self { env: Env::new(home.clone(), home.join("app"), Vec::new()), _cleanup: dir };
        Git::acting(&project.env.home).args(["init", "--quiet", "app"]).text().unwrap();
        for (name, text) in [(".gitignore", "ignored/\n"), (".syntaur/hooks.yaml", SETTINGS)] {
            project.put(name, Some(text));
        }
        project
    }

    fn put(&self, name: &str, text: Option<&str>) -> PathBuf {
        let path = self.env.cwd.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text));
        path
    }

    fn call(&self, host: Host, tool: &str, input: &Value) -> Vec<Finding> {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "cwd": self.env.cwd,
            "tool_name": tool,
            "tool_input": input,
        });
        let call = hosts::read(host, &self.env, payload.to_string().as_bytes()).unwrap();
        let Event::BeforeTool(tool) = &call.event else { unreachable!() };
        let (state, resolver) = (StateDir::new(&self.env), Resolver::default());
        let context = CallContext::new(&self.env, &state, &resolver, &call.origin);
        Judgement::of(&context, &Effects::of(&context, &tool.action)).findings
    }

    fn run(&self, command: &str) -> Vec<Finding> {
        self.call(Host::Claude, "Bash", &json!({"command": command}))
    }

    /// Lists the findings for each way of making a file that holds `text`.
    fn every_way(&self, name: &str, text: &str) -> Vec<(&'static str, Vec<Finding>)> {
        let path = self.put(name, None);
        let added: String = text.lines().flat_map(|line| ["+", line, "\n"]).collect();
        let envelope = format!("*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch");
        let (policy, draft) =
            (Policy::at(&self.env, &paths::resolve(&self.env.cwd)), Draft::new(None, text));
        let write = |text: &str| {
            self.call(Host::Claude, "Write", &json!({"file_path": path, "content": text}))
        };
        let edit = json!({"file_path": path, "old_string": "", "new_string": text});
        let for_opencode = json!({"filePath": name, "content": text});
        let quoted = shlex::try_quote(text).unwrap();
        let file = Written::new(&self.env, &policy, &path, &draft);
        vec![
            ("Write", write(text)),
            ("BOM and CRLF", write(&format!("\u{feff}{}", text.replace('\n', "\r\n")))),
            ("Edit", self.call(Host::Claude, "Edit", &edit)),
            ("apply_patch", self.call(Host::Codex, "apply_patch", &json!({"command": envelope}))),
            ("OpenCode", self.call(Host::OpenCode, "write", &for_opencode)),
            ("Cursor", self.call(Host::Cursor, "Write", &json!({"path": name, "contents": text}))),
            ("heredoc", self.run(&format!("cat > '{name}' <<'END'\n{text}END"))),
            ("printf and tee", self.run(&format!("printf %s {quoted} | tee -a '{name}'"))),
            ("dd", self.run(&format!("dd of='{name}' <<'END'\n{text}END"))),
            (
                "install",
                self.run(&format!("install -m 600 /dev/stdin '{name}' <<'END'\n{text}END")),
            ),
            ("shell patch", self.run(&format!("apply_patch <<'END'\n{envelope}\nEND"))),
            ("check", super::check_file(&StateDir::new(&self.env), &file)),
        ]
    }
}

fn rules_of(guard: Guard, findings: &[Finding]) -> String {
    let of_guard = findings.iter().filter(|found| found.guard == guard.id());
    of_guard.map(|found| found.rule.as_str()).collect::<Vec<_>>().join(" ")
}

/// Fills in `<20>`, `<A20>` and `<long>`. Returns the text and the random parts.
fn filled(template: &str) -> (String, Vec<String>) {
    const LETTERS: &[u8] = b"Q7WZ3K5MV2RB6XT4aehknqtwzbdgjmpsv9081";
    let (mut text, mut parts) =
        (template.replace("<long>", &"Keep it short. ".repeat(333)), Vec::new());
    for (mark, choices) in [("<A", 16), ("<", LETTERS.len())] {
        for length in 1..100 {
            while let Some(at) = text.find(&format!("{mark}{length}>")) {
                let part: String = (0..length)
                    .map(|index| {
                        char::from(LETTERS[(at + index * 11 + index * index / 5) % choices])
                    })
                    .collect();
                text = text.replacen(&format!("{mark}{length}>"), &part, 1);
                // A shorter part can be in the temporary folder's name by chance.
                parts.extend((length > 6).then_some(part));
            }
        }
    }
    (text, parts)
}

#[test]
fn every_example_gets_its_verdict_however_the_bytes_arrive() {
    let project = Project::new();
    let tables: [(Guard, &[Example]); 6] = [
        (Guard::Secrets, secrets::EXAMPLES),
        (Guard::UnsafeEval, eval::EXAMPLES),
        (Guard::Dependencies, dependencies::EXAMPLES),
        (Guard::UnpinnedActions, actions::EXAMPLES),
        (Guard::LicenseHeader, license::EXAMPLES),
        (Guard::RuleBudget, rule_budget::EXAMPLES),
    ];
    let mut wrong = String::new();
    for (guard, (name, template, rule)) in
        tables.iter().flat_map(|(guard, examples)| examples.iter().map(|example| (*guard, example)))
    {
        let (text, random) = filled(template);
        for (way, findings) in project.every_way(name, &text) {
            let said = serde_json::to_string(&findings).unwrap();
            if rules_of(guard, &findings) != *rule || random.iter().any(|part| said.contains(part))
            {
                wrong +=
                    &format!("{way}, {name}: {template:?} gave {:?}\n", rules_of(guard, &findings));
                break;
            }
        }
        // What is there already is not the call's doing.
        let path = project.put(name, Some(&text));
        let unchanged = project.call(
            Host::Claude,
            "Write",
            &json!({"file_path": path, "content": format!("{text}\n")}),
        );
        assert!(guard == Guard::RuleBudget || rules_of(guard, &unchanged).is_empty(), "{template}");
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn the_ready_made_rules_flag_and_ignore_their_examples() {
    let project = Project::new();
    for rule in READY_MADE {
        for (example, expected) in rule
            .flags
            .iter()
            .map(|text| (text, rule.id))
            .chain(rule.ignores.iter().map(|text| (text, "")))
        {
            let (name, text) = if rule.targets == [Target::Path] {
                (*example, "text")
            } else {
                ("notes.md", *example)
            };
            let mut ways = project.every_way(name, &format!("{text}\n"));
            if rule.targets.contains(&Target::Git) {
                ways.push((
                    "commit",
                    project.run(&format!("git commit -m {}", shlex::try_quote(text).unwrap())),
                ));
            }
            for (way, findings) in ways {
                assert_eq!(rules_of(Guard::Rules, &findings), expected, "{way}: {example}");
            }
        }
    }
}

#[test]
fn commands_questions_and_plans_meet_their_rules() {
    let project = Project::new();
    for (command, rule) in attribution::EXAMPLES {
        assert_eq!(rules_of(Guard::Attribution, &project.run(command)), *rule, "{command}");
    }
    for (labels, is_multiple, rule) in questions::EXAMPLES {
        let options: Vec<_> = labels.iter().map(|label| json!({"label": label})).collect();
        let question =
            json!({"question": "Which?", "options": options, "multiSelect": is_multiple});
        let input = json!({"questions": [question]});
        assert_eq!(
            rules_of(
                Guard::QuestionOptions,
                &project.call(Host::Claude, "AskUserQuestion", &input)
            ),
            *rule,
            "{labels:?}"
        );
    }
    for (name, text, rule) in plans::EXAMPLES {
        for (way, findings) in project.every_way(name, text).into_iter().filter(|(way, _)| {
            !["check", "OpenCode", "Cursor"].contains(way) || !name.contains("..")
        }) {
            assert!(
                way == "check" || rules_of(Guard::PlanLocation, &findings) == *rule,
                "{way}: {name}"
            );
        }
    }
}

#[test]
fn an_edit_is_judged_in_the_file_around_it() {
    let project = Project::new();
    let edit = |name, before: &str, old: &str, new: &str, guard| {
        let path = project.put(name, Some(before));
        let envelope = format!(
            "*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{}\n*** End Patch",
            new.replace('\n', "\n+")
        );
        let by_patch = project.call(Host::Codex, "apply_patch", &json!({"command": envelope}));
        let by_edit = project.call(
            Host::Claude,
            "Edit",
            &json!({"file_path": path, "old_string": old, "new_string": new}),
        );
        assert_eq!(by_patch, by_edit);
        let of_guard = by_edit.iter().filter(|found| found.guard == Guard::id(guard));
        of_guard
            .map(|found| format!("{}:{}", found.rule, found.line.unwrap()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        edit("a.py", "eval(a)\nx = 1\n", "x = 1", "x = 2\neval(b)", Guard::UnsafeEval),
        "code:3"
    );
    assert_eq!(edit("a.py", "'''\nold\n'''\n", "old", "eval(b)", Guard::UnsafeEval), "");
    assert_eq!(edit("a.py", "eval(a)\n", "eval(a)", "if ok:\n    eval(a)", Guard::UnsafeEval), "");
    assert_eq!(
        edit(
            "a.rs",
            "// SPDX-License-Identifier: MIT\nuse a;\n",
            "// SPDX-License-Identifier: MIT",
            "use b;",
            Guard::LicenseHeader
        ),
        "removed:1"
    );
    let script = "run(\n    cmd,\n    shell=False,\n)\nos.system(\n    old\n)\nx = 1\n";
    assert_eq!(
        edit("a.py", script, "    shell=False,", "    shell=True,", Guard::UnsafeEval),
        "shell:1"
    );
    assert_eq!(edit("a.py", script, "x = 1", "x = 2", Guard::UnsafeEval), "");
    assert_eq!(edit("a.rs", "use a;\n", "use a;", "use b;", Guard::LicenseHeader), "");
    assert_eq!(
        edit("requirements.txt", "a==1.0\n", "a==1.0", "a==1.0\nb", Guard::Dependencies),
        "range:2"
    );
    let manifest = "{\"dependencies\": {\n\"@a/x\": \"^1\"\n}}\n";
    assert_eq!(
        edit(
            "package.json",
            manifest,
            "\"@a/x\": \"^1\"",
            "\"@a/x\": \"^2\",\n\"@a/y\": \"^1\",\n\"@b/x\": \"^1\"",
            Guard::Dependencies
        ),
        "scope:4"
    );

    let keywords = "{\n\"keywords\": [\"b\"],\n\"dependencies\": {\"b\": \"someone/b\"}";
    assert_eq!(edit("package.json", "{\n}\n", "{", keywords, Guard::Dependencies), "remote:3");

    let cell = |kind| {
        project.call(
            Host::Claude,
            "NotebookEdit",
            &json!({"notebook_path": "n.ipynb", "new_source": "eval(x)", "cell_type": kind}),
        )
    };
    assert_eq!(
        [cell("code"), cell("markdown")].map(|findings| rules_of(Guard::UnsafeEval, &findings)),
        ["code", ""]
    );
    let cells = json!([
        {"id": "a", "cell_type": "code", "source": ["eval(x)\n", "y = 1"]},
        {"cell_type": "markdown", "source": ""},
    ]);
    project.put("n.ipynb", Some(&json!({"cells": cells}).to_string()));
    for (id, mode, rules) in
        [("a", "replace", ""), ("cell-1", "replace", ""), ("a", "insert", "code")]
    {
        let input = json!({
            "notebook_path": "n.ipynb",
            "new_source": "eval(x)\ny = 2",
            "cell_id": id,
            "edit_mode": mode,
        });
        let findings = project.call(Host::Claude, "NotebookEdit", &input);
        assert_eq!(rules_of(Guard::UnsafeEval, &findings), rules, "{mode} {id}");
    }
}

/// Each run is one that a careless scanner reads again and again.
#[test]
fn a_finding_survives_a_long_run_of_anything() {
    let project = Project::new();
    let (policy, state) =
        (Policy::at(&project.env, &paths::resolve(&project.env.cwd)), StateDir::new(&project.env));
    let runs = ["<<", "<<AA ", "/", "=/[\\\n", "\"", "\"#{", "%w(", "eval(x)\n", "://a:", "é\\é"];
    for (name, run) in ["a.rb", "a.js"].into_iter().flat_map(|name| runs.map(|run| (name, run))) {
        let text = format!("eval(x)\n{}", run.repeat(200_000 / run.len()));
        let draft = Draft::new(None, &text);
        let path = project.env.cwd.join(name);
        let found = super::check_file(&state, &Written::new(&project.env, &policy, &path, &draft));
        assert!(rules_of(Guard::UnsafeEval, &found).starts_with("code"), "{name}: {run}");
    }
}

#[test]
fn a_header_goes_after_whatever_must_come_first() {
    let project = Project::new();
    let policy = Policy::at(&project.env, &paths::resolve(&project.env.cwd));
    for (name, text, fixed) in [
        (
            "a.py",
            "#!/bin/python\r\n# coding: utf-8\r\nx\r\n",
            Some("#!/bin/python\r\n# coding: utf-8\r\n# @\r\n\r\nx\r\n"),
        ),
        ("a.css", "\u{feff}a {}", Some("\u{feff}/* @ */\n\na {}")),
        ("a.md", "---\na: b\n---\n\n# A\n", Some("---\na: b\n---\n<!-- @ -->\n\n# A\n")),
        ("a.sh", "# spdx-license-identifier:mit\n#!/bin/sh", Some("#!/bin/sh\n# @\n")),
        ("a.rs", "// SPDX-License-Identifier: GPL-2.0\n", None),
        ("a.php", "<?php $text = \"a\nb\";\n", None),
        ("a.md", "+++\na = 1\n+++\n", Some("+++\na = 1\n+++\n<!-- @ -->\n")),
        ("a.scss", "---\n---\n", Some("---\n---\n// @\n")),
        ("Dockerfile", "# Syntax = a/b:1\n", Some("# Syntax = a/b:1\n# @\n")),
    ] {
        let expected = fixed.map(|text| text.replace('@', "SPDX-License-Identifier: MIT"));
        assert_eq!(
            license::fixed(&policy, &project.env.cwd.join(Path::new(name)), text),
            expected,
            "{name}"
        );
    }
}
