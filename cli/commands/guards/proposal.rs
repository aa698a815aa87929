//! A first hooks.yaml, with the checks that a project's own files point to.

use std::path::Path;

use serde_json::Value;
use syntaur_core::hosts::settings_file;
use syntaur_core::policy::{Guard, rules};

#[derive(Default)]
struct Proposal {
    /// The globs and the arguments of each command, both written as YAML.
    on_edit: Vec<(&'static str, String)>,
    before_commit: Vec<String>,
    before_complete: Vec<String>,
    setup: Vec<String>,
}

impl Proposal {
    fn cargo(&mut self, manifest: &Value) {
        let edition = ["/package/edition", "/workspace/package/edition"]
            .iter()
            .find_map(|key| manifest.pointer(key)?.as_str()?.parse::<u16>().ok());
        self.on_edit.push((
            "\"*.rs\"",
            format!("rustfmt, --edition, \"{}\", \"{{file}}\"", edition.unwrap_or(2021)),
        ));
        self.before_commit
            .push("cargo, clippy, --workspace, --all-targets, --, -D, warnings".into());
        self.before_complete.push("cargo, test, --workspace".into());
    }

    fn npm(&mut self, root: &Path, manifest: &Value) {
        const SOURCES: &str = "\"*.{js,jsx,mjs,ts,tsx}\"";
        let lockfiles = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];
        let manager = lockfiles
            .into_iter()
            .find(|(file, _)| root.join(file).exists())
            .map_or("npm", |(_, manager)| manager);
        if manager != "npm" {
            self.setup.push(format!("{manager}, install, --frozen-lockfile"));
        } else if root.join("package-lock.json").exists() {
            self.setup.push("npm, ci".into());
        } else if ["dependencies", "devDependencies", "workspaces"]
            .iter()
            .any(|it| !manifest[it].is_null())
        {
            self.setup.push("npm, install, --no-package-lock".into());
        }
        for (package, command) in [
            ("@biomejs/biome", "biome, check, --write"),
            ("prettier", "prettier, --write"),
            ("eslint", "eslint"),
        ] {
            if ["dependencies", "devDependencies"]
                .iter()
                .any(|table| !manifest[table][package].is_null())
            {
                self.on_edit.push((SOURCES, format!("npx, --no-install, {command}, \"{{file}}\"")));
            }
        }
        let script = |name: &str| {
            manifest["scripts"][name]
                .as_str()
                .filter(|script| !script.contains("no test specified"))
                .map(|_| format!("{manager}, run, {name}"))
        };
        self.before_commit.extend(["lint", "typecheck"].into_iter().filter_map(script));
        self.before_complete.extend(script("test"));
    }

    fn python(&mut self, root: &Path, manifest: &Value) {
        let lockfiles = [("uv.lock", "uv, run, "), ("poetry.lock", "poetry, run, ")];
        let runner = lockfiles
            .into_iter()
            .find(|(file, _)| root.join(file).exists())
            .map_or("", |(_, runner)| runner);
        let installers = [("uv.lock", "uv, sync, --frozen"), ("poetry.lock", "poetry, install")];
        let installer = installers.into_iter().find(|(file, _)| root.join(file).exists());
        self.setup.extend(installer.map(|(_, command)| command.into()));
        let uses = |tool: &str| {
            !manifest["tool"][tool].is_null()
                || [".toml", ".ini"].iter().any(|kind| root.join(format!("{tool}{kind}")).exists())
        };
        let commands =
            [("ruff", "ruff, format"), ("black", "black, --quiet"), ("ruff", "ruff, check")];
        for (tool, command) in commands {
            if uses(tool) {
                self.on_edit.push(("\"*.py\"", format!("{runner}{command}, \"{{file}}\"")));
            }
        }
        if uses("mypy") {
            self.before_commit.push(format!("{runner}mypy, ."));
        }
        self.before_complete.push(format!("{runner}pytest, -q"));
    }

    fn go(&mut self) {
        self.on_edit.push(("\"*.go\"", "gofmt, -w, \"{file}\"".into()));
        self.before_commit.push("go, vet, ./...".into());
        self.before_complete.push("go, test, ./...".into());
    }

    fn of(root: &Path) -> Self {
        let mut proposal = Self::default();
        let manifest = |name: &str| {
            root.join(name)
                .exists()
                .then(|| settings_file::read(&root.join(name)).unwrap_or_default())
        };
        if let Some(manifest) = manifest("Cargo.toml") {
            proposal.cargo(&manifest);
        }
        if let Some(manifest) = manifest("package.json") {
            proposal.npm(root, &manifest);
        }
        if let Some(manifest) =
            ["pyproject.toml", "setup.py", "requirements.txt"].into_iter().find_map(manifest)
        {
            proposal.python(root, &manifest);
        }
        if root.join("go.mod").exists() {
            proposal.go();
        }
        proposal
    }
}

/// Writes one section. If there are no `entries`, it is commented out and shows `example` instead.
fn section(about: &str, key: &str, entries: &[String], example: &str) -> String {
    let (prefix, body) =
        if entries.is_empty() { ("# ", example.to_owned()) } else { ("", entries.join("\n")) };
    let lines: String =
        format!("{key}:\n{body}").lines().flat_map(|line| [prefix, line, "\n"]).collect();
    format!("\n# {about}\n{lines}")
}

pub fn text(root: Option<&Path>) -> String {
    let Proposal { on_edit, before_commit, before_complete, setup } =
        root.map(Proposal::of).unwrap_or_default();
    let guard = |guard: &Guard| {
        format!(
            "  {:26}# {}",
            format!("{}: {}", guard.id(), guard.default_level().id()),
            guard.finds()
        )
    };
    let guards: Vec<_> = Guard::ALL.iter().map(guard).collect();
    let ready_made: Vec<_> = rules::READY_MADE.iter().map(|rule| rule.id).collect();
    let runs = |commands: Vec<String>| {
        commands.iter().map(|command| format!("  - run: [{command}]")).collect::<Vec<_>>()
    };
    let on_edit: Vec<_> = on_edit
        .iter()
        .map(|(paths, command)| format!("  - paths: [{paths}]\n    run: [{command}]"))
        .collect();
    [
        format!("# yaml-language-server: $schema={}\n", super::SCHEMA_FILE),
        "# In a project, commands, webhooks and loosened guards count only after \
         `syntaur trust`.\n"
            .to_owned(),
        section(
            "Each guard is off, warn, ask or deny. These are the defaults.",
            "guards",
            &[],
            &guards.join("\n"),
        ),
        section("Files that the content guards pass over.", "exclude", &[], "  - vendor/"),
        section(
            &format!("Your own rules. Ready-made: {}.", ready_made.join(", ")),
            "rules",
            &[],
            "  - use: hedging\n  - id: no-print\n    paths: [\"src/**/*.py\"]\n    \
             pattern: '\\bprint\\('\n    message: Use the logger.",
        ),
        section(
            "Makes each new worktree ready. List ignored files to copy, such as .env, in .worktreeinclude.",
            "worktree:\n  setup",
            &runs(setup).iter().map(|line| format!("  {line}")).collect::<Vec<_>>(),
            "    - run: [make, deps]",
        ),
        section(
            "After an agent changes a file. A failure goes to the agent.",
            "on-edit",
            &on_edit,
            "  - paths: [\"*.sh\"]\n    run: [shellcheck, \"{file}\"]",
        ),
        section(
            "Must pass before an agent's `git commit`.",
            "before-commit",
            &runs(before_commit),
            "  - run: [make, lint]\n    timeout: 60",
        ),
        section(
            "Must pass before `syntaur review`, `complete` and `merge`.",
            "before-complete",
            &runs(before_complete),
            "  - run: [make, test]",
        ),
        section(
            "Where you hear of blocked work, questions and reviews.",
            "notify",
            &[],
            "  - webhook: ${SLACK_WEBHOOK_URL}\n    format: slack\n    severity: warning",
        ),
        section(
            "Limits in tokens or in dollars, such as $20, warned of at 80%.",
            "budget",
            &[],
            "  session: 5M\n  assignment: 20M",
        ),
    ]
    .concat()
}
