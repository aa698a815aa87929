//! `audit-context`. Its loading rules are compared with the real hosts in `tests/hosts/test_audit.py`.

use serde_json::{Value, json};

use crate::support::{World, assert_has, assert_text, column};

const PACKAGE: &str = r#"{"scripts": {"test": "vitest", "test:unit": "vitest", "lint": "biome"}}"#;

fn project(files: &[(&str, &str)]) -> World {
    let world = World::empty();
    let usual = [
        ("src/api/routes.ts", ""),
        ("src/lib/db.ts", ""),
        ("docs/guide.md", ""),
        ("tools/build.sh", ""),
        ("package.json", PACKAGE),
        ("Makefile", "CC := cc\nbuild check: deps\n\tcc: x\n"),
        ("justfile", "alias r := release\n@release version:\n    echo\n"),
        (".gitignore", "/src/schema.ts\nreports/\nnotes.md\n"),
    ];
    for (name, text) in usual.iter().chain(files) {
        world.write(&format!("app/{name}"), text);
    }
    world
}

/// Each as `kind path:line`.
fn findings(world: &World) -> Vec<String> {
    let found = &world.json("audit-context")["findings"];
    let places = column(found, "path").into_iter().zip(column(found, "line"));
    let describe = |(kind, (path, line))| format!("{kind} {path}:{line}");
    column(found, "kind").into_iter().zip(places).map(describe).collect()
}

fn loaded(report: &Value, how: &str) -> Vec<String> {
    let files = report["files"].as_array().unwrap().iter().filter(|file| file["loaded"] == how);
    column(&files.cloned().collect(), "path")
}

/// Each text, as the whole of CLAUDE.md, gives one finding of this kind, or none.
#[track_caller]
fn assert_each(kind: Option<&str>, texts: &[&str]) {
    let world = project(&[]);
    let is_wrong = |text: &&&str| {
        world.write("app/CLAUDE.md", text);
        column(&world.json("audit-context")["findings"], "kind") != Vec::from_iter(kind)
    };
    assert_eq!(texts.iter().filter(is_wrong).collect::<Vec<_>>(), Vec::<&&str>::new());
}

#[test]
fn the_report_has_a_chart_for_each_host_and_a_fix_for_each_finding() {
    let claude = "# Shop\n\n@AGENTS.md\n\n- Queries live in `src/db.ts`.\n- Run `npm run tests:unit`.\n\
                  - Use tabs for indentation.\n- Write clean, readable code.\n";
    let world = project(&[
        ("CLAUDE.md", claude),
        ("AGENTS.md", "Use 2 spaces.\n\nEvery route checks the session before the body.\n"),
        (
            ".claude/rules/api.md",
            "---\npaths: src/api/**\n---\nEvery route checks the session before the body.\n",
        ),
        (".claude/rules/old.md", "---\npaths:\n  - \"legacy/**\"\n---\nLeave it be.\n"),
        (
            ".claude/skills/ship/SKILL.md",
            "---\nname: ship\ndescription: Cut a release\n---\nSteps.\n",
        ),
    ]);
    world.write(".claude/CLAUDE.md", "Answer briefly.\n");
    // OpenCode sends each skill's full path, whose estimate varies with the temporary folder.
    assert_text!(world.ok("audit-context --host claude"));
    assert_has(
        &world.ok("audit-context"),
        &["\nClaude Code  ~", "\nCodex  ~", "\nCursor  ~", "\nOpenCode  ~"],
    );
}

#[test]
fn the_base_load_is_the_largest_hosts_and_leaves_out_what_is_conditional() {
    let long = "one two three four five ".repeat(40);
    let world = project(&[
        ("CLAUDE.md", "Be brief."),
        ("AGENTS.md", &long),
        ("src/CLAUDE.md", &long.repeat(2)),
    ]);
    let report = world.json("audit-context");
    assert_eq!(loaded(&report, "always"), ["CLAUDE.md", "AGENTS.md"]);
    assert_eq!(loaded(&report, "conditional"), ["src/CLAUDE.md"]);
    assert_eq!(column(&report["hosts"], "baseTokens"), ["3", "210", "210", "210"]);
    assert_eq!((&report["baseTokens"], &report["estimated"]), (&json!(210), &json!(true)));

    let over = world.json("audit-context --host codex --window 600");
    assert_eq!(
        column(&over["findings"], "message"),
        ["Codex starts with about 210 tokens, over 30% of the window"]
    );
    assert_eq!(world.json("audit-context --window 700")["findings"], json!([]));
}

#[test]
fn strict_fails_on_a_finding_and_still_prints_the_report() {
    let world = project(&[("CLAUDE.md", "See `src/lib/db.ts`.\n")]);
    assert_has(&world.ok("audit-context --strict"), &["No findings."]);
    world.write("app/CLAUDE.md", "See `src/lib/gone.ts`.\n");
    world.ok("audit-context");
    let done = world.cli("audit-context app --strict --json").dir("").finish();
    let report: Value = serde_json::from_str(&done.stdout).unwrap();
    assert_eq!(column(&report["findings"], "path"), ["CLAUDE.md"]);
    assert_eq!((done.code, done.stderr.as_str()), (Some(1), "error: the audit has 1 finding\n"));
}

#[test]
fn what_is_gone_is_stale() {
    assert_each(
        Some("stale"),
        &[
            "Helpers are in `src/lib/util.ts`.",
            "Helpers are in src/lib/util.ts, mostly.",
            "The bug is at `src/lib/util.ts:40`.",
            "- `src/legacy/` holds the old pages",
            "| `tests/e2e/login.ts` | Login |\n|---|---|\n",
            "[The design](docs/design.md#goals)",
            "Read `RELEASE.md` first.",
            "@docs/design.md",
            "```sh\n$ ./tools/deploy.sh --now\n```",
            "Run `uv run python tools/seed.py`.",
            "Run `CI=1 npm run typecheck`.",
            "```\ncd src && pnpm test:e2e # slow\n```",
            "Run `make deploy`.",
            "Run `just publish`.",
            "```\nshop/\n├── docs/\n└── src/\n    ├── api/\n    │   └── routes.ts\n    └── web/\n        └── page.ts\n```",
            "```text\nsrc/\n  api/\n    routes.ts  The routes\n    users.ts\n```",
        ],
    );
}

#[test]
fn what_exists_or_was_never_meant_to_is_not_stale() {
    assert_each(
        None,
        &[
            "See `src/lib/db.ts`, `lib/db.ts`, `src/lib/db`, `src/lib/db.js` and [this](./docs/guide.md).",
            "Call `tools/list` on and/or `owner/repo`, `/api/users` and `text/html`.",
            "Put it in `src/<name>/index.ts`, `src/**/*.ts`, `src/api/MyRoute.ts` or `path/to/file.ts`.",
            "Add a module, e.g. `src/api/users.ts`.",
            "Create `src/api/users.ts` first.",
            "`src/old.ts` was removed.",
            "Read `docs/plan.md` if it exists.",
            "Types are in `src/schema.ts`, `reports/last.json` and `dist/index.js`.",
            "See [`src/main.rs`](https://example.com/src/main.rs) and https://example.com/docs/a.md.",
            "Ask @ada, install @types/node, and mind @notes.md and @~/mine.md.",
            "`@docs/design.md`\n\n```md\n@docs/design.md `src/gone.ts`\n```\n\n<!-- `src/gone.ts` -->",
            "Run `npm run lint`, `npm test`, `pnpm test:unit`, `pnpm vitest`, `npm run <script>`.",
            "Run `make check`, `make -C sub all`, `just release 1` and `just r`.",
            "```\nplugin/\n├── index.ts\n├── hooks.ts\n└── docs/\n```",
        ],
    );
}

#[test]
fn orders_that_cannot_both_hold_contradict() {
    assert_each(
        Some("contradiction"),
        &[
            "Always use semicolons.\n\nNever use semicolons.",
            "- **ALWAYS** squash commits\n\n## Git\n\n- Don’t squash commits!",
            "Use pnpm, not npm.\n\nUse `npm` for package management.",
            "Use tabs.\n\nUse spaces for indentation.",
            "Use 2-space indentation.\n\nUse 4 spaces.",
            "Prefer single quotes.\n\nYou must use double quotes for strings.",
        ],
    );
    assert_each(
        None,
        &[
            "Use pnpm, never npm.\n\nDo not use npm.\n\nUse pnpm.",
            "Use tabs in Makefiles.\n\nUse spaces.",
            "## Go\n\nUse tabs.\n\n## Python\n\nUse spaces.",
            "On main:\n\n- Never rewrite history\n\nOn your own:\n\n- Rewrite history",
            "Never skip tests.\n\n## Don't\n\n- Skip tests",
            "Use pnpm.\n\nUse bun for tests.",
        ],
    );
}

#[test]
fn files_are_compared_only_where_one_host_loads_both() {
    let (order, opposite) =
        ("Keep every migration small and reversible.\nUse tabs.\n", "Use spaces.\n");
    let scoped = |text| format!("---\npaths: src/**\n---\n{text}");
    let world = project(&[
        ("CLAUDE.md", order),
        ("AGENTS.md", order),
        (".claude/rules/a.md", &scoped(opposite)),
        ("examples/demo/CLAUDE.md", &format!("{order}See `src/gone.ts`.")),
        ("inner/.claude/CLAUDE.md", order),
    ]);
    assert_eq!(findings(&world), [""; 0]);
    world.write(
        "app/.claude/rules/b.md",
        scoped("- Always keep every migration small and reversible\n"),
    );
    world.write("app/.claude/rules/c.md", opposite);
    assert_eq!(
        findings(&world),
        ["redundant .claude/rules/b.md:4", "contradiction .claude/rules/c.md:1"]
    );
}

#[test]
fn generic_advice_long_examples_and_long_files_are_bloat() {
    let lines = "let a = 1;\n".repeat(30);
    assert_each(
        Some("bloat"),
        &[
            "Follow best practices.",
            "- Use meaningful variable names",
            &format!("```ts\n{lines}```"),
            &"word ".repeat(6000),
        ],
    );
    assert_each(None, &["Use descriptive names for migrations.", &format!("```sh\n{lines}```")]);
}

#[test]
fn a_rule_for_files_that_are_not_there_is_orphaned() {
    let world = project(&[("reports/a.json", "")]);
    let with = |paths: &str| {
        world.write("app/.claude/rules/r.md", format!("---\npaths: {paths}\n---\nText.\n"));
        findings(&world).join(", ")
    };
    for live in ["**/*.ts", "\"*.{md,ts}\"", "src/**/*.tsx, src/**/*.ts", "[api/**]", "reports/**"]
    {
        assert_eq!(with(live), "", "{live}");
    }
    for dead in ["**/*.py", "./src/**", "[web/**, \"*.vue\"]", "src/api/**, src/web/**"] {
        assert_eq!(with(dead), "orphaned .claude/rules/r.md:2", "{dead}");
    }
    assert_eq!(with("\n  - **/*.ts"), "bloat .claude/rules/r.md:2");
}

#[test]
fn cursor_rules_load_as_their_frontmatter_says() {
    let world = project(&[
        (".cursorrules", "Old."),
        (".cursor/rules/always.mdc", "---\nglobs: *.py\nalwaysApply: true\n---\nA."),
        (".cursor/rules/asked.mdc", "---\ndescription: Releases\nglobs:\n---\nB."),
        (".cursor/rules/dead.mdc", "---\nalwaysApply: false\nglobs: *.py,*.pyi\n---\nC."),
        (".cursor/rules/plain.md", "D."),
        (".cursor/rules/typed.mdc", "---\nglobs: *.tsx,*.ts\n---\nE."),
    ]);
    let report = world.json("audit-context");
    assert_eq!(loaded(&report, "always"), [".cursorrules", ".cursor/rules/always.mdc"]);
    assert_eq!(
        loaded(&report, "conditional"),
        ["asked", "dead", "typed"].map(|name| format!(".cursor/rules/{name}.mdc"))
    );
    assert_eq!(findings(&world), ["orphaned .cursor/rules/dead.mdc:3"]);
}

#[test]
fn line_endings_links_and_import_cycles_change_nothing() {
    let world = project(&[
        ("AGENTS.md", "\u{feff}# Shop\r\n\r\n@docs/guide.md\r\nSee\r\n`src/gone.ts`.\r\n"),
        ("docs/guide.md", "@../AGENTS.md"),
        (".claude/rules/r.md", "\u{feff}---\r\npaths:\r\n  - web/**\r\n---\r\nText.\r\n"),
    ]);
    world.link("app/CLAUDE.md", "AGENTS.md");
    world.link("app/.claude/rules/loop", ".");
    assert_eq!(findings(&world), ["orphaned .claude/rules/r.md:3", "stale AGENTS.md:5"]);
    assert_eq!(
        loaded(&world.json("audit-context --host claude"), "always"),
        ["CLAUDE.md", "docs/guide.md"]
    );
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_hides_nothing_else() {
    let world = project(&[("AGENTS.md", "Be brief.")]);
    world.write("app/CLAUDE.md", b"ok\ncaf\xe9\n");
    let done = world.cli("audit-context").finish();
    assert_has(&done.stdout, &["AGENTS.md"]);
    assert_has(&done.stderr, &["CLAUDE.md:2", "not UTF-8"]);
    assert_has(&world.fails("audit-context --strict"), &["could not read every file"]);
    assert_has(&world.fails("audit-context nowhere"), &["cannot audit the folder", "nowhere"]);
}

#[test]
fn the_brief_counts_where_the_folder_has_a_claim() {
    let world = World::new();
    assert_eq!(world.json("audit-context")["baseTokens"], 0);
    world.ok("grab schema");
    let report = world.json("audit-context");
    assert_eq!(loaded(&report, "always"), ["~/.syntaur/missions/billing/assignments/schema"]);
    assert_eq!(column(&report["files"], "role"), ["brief"]);
    assert_has(&world.ok("audit-context --strict"), &["Syntaur's brief"]);
    assert_eq!(world.json("audit-context ../other")["baseTokens"], 0);
}

#[test]
fn what_settings_alone_load_is_counted() {
    let world = project(&[("CLAUDE.md", "Hello.\n")]);
    world.ok("install-plugin --target-dir ../plugin");
    world.write("app/.claude/settings.local.json", r#"{"autoMemoryDirectory": "~/memory"}"#);
    world.write("memory/MEMORY.md", "The cache is in Redis.\n");
    let always = loaded(&world.json("audit-context --host claude"), "always").join("\n");
    assert_has(&always, &["memory/MEMORY.md", "plugin/skills/grab-assignment/SKILL.md"]);
}

#[test]
fn an_instruction_of_opencodes_that_names_no_file_is_stale() {
    let entries = ["docs/*.md", "notes.md", "https://example.com/a.md", "Always read the plan."];
    let settings = serde_json::to_string_pretty(&json!({"instructions": entries})).unwrap();
    assert_eq!(findings(&project(&[("opencode.json", &settings)])), ["stale opencode.json:6"]);
}
