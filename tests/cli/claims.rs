//! Grabbing, holding, adopting and releasing.

use serde_json::{Value, json};
use syntaur_core::store::claims::Locator;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths::Resolver;

use crate::support::{World, assert_has, assert_text, eventually};

const CONTEXT: &str = "app/.syntaur/context.json";

fn old_context(world: &World, slug: &str) -> String {
    let dir = format!("~/.syntaur/missions/billing/assignments/{slug}");
    json!({"missionSlug": "billing", "assignmentSlug": slug, "assignmentDir": dir, "workspaceRoot": world.path("app")}).to_string()
}

#[test]
fn one_grab_assigns_starts_records_and_registers() {
    let world = World::new();
    let agent = world.claude("a").at("app/src");
    agent.start("startup");
    assert_text!(serde_json::to_string_pretty(&agent.cli("grab schema").json()).unwrap());
    let (front, app) = (world.front("@schema/assignment.md"), world.path("app"));
    assert_eq!((&front["status"], &front["assignee"]), (&json!("in_progress"), &json!("claude")));
    assert_eq!(
        front["workspace"],
        json!({"repository": app, "worktreePath": app, "branch": "main", "parentBranch": null})
    );
    assert_eq!(world.read_json(CONTEXT)["sessionId"], "a");
    assert_eq!(world.rows(), ["a schema active"]);
    world.write("app/.syntaur/hooks.yaml", "");
    assert_eq!(
        world.git("app", "status --porcelain -uall"),
        "?? .syntaur/hooks.yaml\n?? README.md\n"
    );
}

#[test]
fn a_refused_grab_changes_nothing() {
    let world = World::new();
    world.ok("create-assignment Late --mission billing --depends-on schema");
    let before = world.snapshot("");
    assert_has(&world.fails("grab late"), &["depends on `schema` (pending)"]);
    assert_has(&world.fails("grab shema"), &["did you mean `schema`?"]);
    assert_has(&world.fails("grab"), &["--next"]);
    assert_has(&world.cli("grab schema").dir("").fails(), &["the home directory"]);
    assert_has(&world.fails("grab schema --workspace /"), &["root of the file system"]);
    assert_has(&world.fails("grab schema --workspace ~/.syntaur/missions"), &["store"]);
    assert_has(&world.fails("grab schema --workspace nowhere"), &["not a folder"]);
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn of_several_session_ids_the_one_with_the_latest_call_holds() {
    let world = World::new();
    let (outer, inner) = (world.claude("outer"), world.codex("inner"));
    for (slug, quieter, expected) in
        [("schema", "outer", ["inner", "codex"]), ("api", "inner", ["outer", "claude"])]
    {
        outer.write("app/a");
        inner.write("app/a");
        world.silence(quieter, 1);
        let context = outer.cli(&format!("grab {slug}")).env("CODEX_SESSION_ID", "inner").json();
        assert_eq!([&context["sessionId"], &context["agent"]], expected);
    }
}

#[test]
fn grab_says_when_the_hook_has_never_seen_the_session() {
    let world = World::new();
    let agent = world.codex("a");
    assert_has(&agent.cli("grab schema").ok(), &["Boundary NOT enforced", "hook review"]);
    assert_eq!(agent.cli("grab schema").json()["enforced"], false);
    agent.call("Bash", json!({"command": "syntaur grab schema"}));
    assert_eq!(agent.cli("grab schema").json()["enforced"], true);

    let outside = world.cli("grab api --json").finish();
    assert!(!(outside.stdout + &outside.stderr).contains("enforced"));
}

#[test]
fn two_agents_in_one_folder_keep_their_own_boundaries() {
    let world = World::new();
    let first = world.claude("a").holding("schema");
    let second = world.codex("b");
    assert!(!second.start("startup").text.contains("brief"));
    assert_has(&second.cli("progress hello").fails(), &["holds no claim", "session a"]);
    second.assert_rules(&[("other/a", "outside"), ("app/a", "pass")]);

    assert_has(&second.cli("grab api").ok(), &["billing/schema", "share files"]);
    assert_eq!(world.read_json(CONTEXT)["assignmentSlug"], "schema");
    first.assert_rules(&[("@schema/plan.md", "pass"), ("@api/plan.md", "other-assignment")]);
    second.assert_rules(&[("@api/plan.md", "pass"), ("@schema/plan.md", "other-assignment")]);
    assert_has(&world.fails("show"), &["billing/schema in ~/app", "billing/api in ~/app"]);

    second.agreed("release").ok();
    assert_eq!(world.read_json(CONTEXT)["assignmentSlug"], "schema");
    second.cli("grab api").ok();
    first.agreed("release").ok();
    assert_eq!(world.read_json(CONTEXT)["assignmentSlug"], "api");
}

#[test]
fn an_orchestrator_may_write_wherever_one_of_its_claims_allows() {
    let world = World::new();
    let mut agent = world.claude("a").holding("schema");
    agent.agreed("grab api --workspace ../other").ok();
    agent.assert_rules(&[
        ("app/a", "pass"),
        ("other/a", "pass"),
        ("@schema/plan.md", "pass"),
        ("@api/plan.md", "pass"),
        ("other/.syntaur/context.json", "project-state"),
        ("third/a", "outside"),
    ]);
    assert_eq!(agent.cli("show").json()["slug"], "schema");
    agent.cwd = world.path("other");
    assert_eq!(agent.cli("show").json()["slug"], "api");
    agent.cwd = world.home.clone();
    assert_has(&agent.cli("show").fails(), &["billing/schema", "billing/api"]);

    agent.cli("complete api").ok();
    assert_eq!(world.rows(), ["a schema active"]);
    agent.assert_rules(&[("app/a", "pass"), ("other/a", "outside")]);
}

#[test]
fn changing_directory_neither_drops_nor_swaps_the_boundary() {
    let world = World::new();
    let _neighbour = world.claude("n").at("other").holding("api");
    let holder = world.claude("a").holding("schema");
    for mut agent in [holder, world.claude("b"), world.codex("c")] {
        for dir in ["other", ""] {
            agent.cwd = world.path(dir);
            agent.assert_rules(&[
                ("app/a", "pass"),
                ("other/a", "outside"),
                ("@api/plan.md", "other-assignment"),
            ]);
        }
    }
}

#[test]
fn the_search_for_a_context_stops_at_git_and_never_takes_the_store() {
    let world = World::new();
    world.ok("grab schema");
    world.write("app/vendor/lib/.git/HEAD", "");
    world.write(".syntaur/context.json", old_context(&world, "api"));
    world.write("app/docs/.syntaur/context.json", r#"{"sessionId": "x"}"#);
    for (dir, rule) in [("app/docs/deep", "outside"), ("app/vendor/lib", "pass"), ("notes", "pass")]
    {
        world.claude("a").at(dir).assert_rules(&[("other/a", rule)]);
    }
    let mut visitor = world.claude("b").at("notes");
    visitor.cwd = world.path("app");
    visitor.assert_rules(&[("other/a", "outside")]);
}

#[test]
fn a_reservation_is_live_and_goes_to_the_next_session_in_its_workspace() {
    let world = World::new();
    assert_has(&world.ok("grab schema"), &["as dev", "reserved"]);
    assert_has(&world.claude("x").at("other").cli("grab schema").fails(), &["reserved"]);
    assert_eq!(world.claude("elsewhere").at("other").start("startup").notice, "");
    assert_eq!(world.claude("x").start("compact").notice, "");

    let agent = world.codex("a").at("app/src");
    let welcome = agent.start("startup");
    assert_has(&welcome.notice, &["billing/schema", "syntaur release"]);
    assert_eq!(welcome.notice.lines().count(), 1);
    assert_eq!([world.holder("schema"), world.read_json(CONTEXT)["sessionId"].clone()], ["a", "a"]);
    assert_eq!(world.json("sessions")[0]["agent"], "codex");
}

#[test]
fn an_agent_can_reserve_work_for_the_next_session() {
    let world = World::new();
    let agent = world.codex("a").holding("schema");
    agent.cli("grab api --unbound").ok();
    assert_eq!(world.holder("api"), Value::Null);
    let next = world.claude("b");
    next.start("startup");
    assert_eq!(world.rows(), ["a schema active", "b api active"]);
}

#[test]
fn only_an_ended_holder_is_replaced_without_force() {
    let world = World::new();
    let first = world.claude("a").holding("schema");
    first.cli("handoff --summary 'Tables are in' --next 'Add indexes'").ok();
    world.silence("a", 31);
    let second = world.codex("b").at("other");
    assert_has(&second.cli("grab schema").fails(), &["gone quiet", "--force"]);
    first.end("other");
    assert_has(
        &second.cli("grab schema").ok(),
        &["Taken over from claude", "Add indexes", "cd '~/app'"],
    );

    let third = world.claude("c").at("other");
    third.agreed("grab schema --force --workspace .").ok();
    assert_has(
        &world.read("@schema/assignment.md"),
        &["claude took this over from codex (session b)"],
    );
    assert_eq!(world.rows(), ["a schema stopped", "b schema stopped", "c schema active"]);
    assert!(!world.exists("app/.syntaur"));
}

#[test]
fn a_killed_hosts_claim_is_adopted_and_its_row_stopped() {
    let world = World::new();
    let mut first = world.claude("a").holding("schema");
    assert_eq!(world.json("list --ready").as_array().unwrap().len(), 1);
    first.kill();
    assert_eq!(world.json("list --ready").as_array().unwrap().len(), 2);
    let second = world.claude("b");
    assert_has(&second.start("startup").notice, &["billing/schema"]);
    assert_eq!(world.rows(), ["a schema stopped", "b schema active"]);
}

#[test]
fn a_process_in_another_namespace_is_not_taken_for_dead() {
    let world = World::new();
    let mut first = world.claude("a").holding("schema");
    world.replace(
        ".syntaur/state/sessions/a/session.json",
        "\"namespace\": \"",
        "\"namespace\": \"other ",
    );
    first.kill();
    assert_has(&world.claude("b").cli("grab schema").fails(), &["held by"]);
}

#[test]
fn clear_moves_every_claim_of_that_process_and_no_other() {
    let world = World::new();
    world.cli("create-assignment Third --mission billing").dir("").ok();
    let bystander = world.claude("x").at("third").holding("third");
    bystander.end("clear");
    let mut agent = world.claude("a").holding("schema");
    agent.agreed("grab api --workspace ../other").ok();
    agent.end("clear");
    agent.id = "b".into();
    assert_has(&agent.start("clear").text, &["billing/schema", "billing/api"]);
    assert_eq!(["schema", "api", "third"].map(|slug| world.holder(slug)), ["b", "b", "x"]);
    assert_eq!(world.rows(), ["a api stopped", "b api active", "x third stopped"]);
}

#[test]
fn a_resumed_session_regains_its_claim_unless_it_was_taken() {
    let world = World::new();
    let first = world.claude("a").holding("schema");
    first.end("other");
    assert_eq!(first.start("resume").notice, "");
    assert_eq!(world.rows(), ["a schema active"]);
    assert_has(&world.codex("b").cli("grab schema").fails(), &["session a"]);

    first.end("other");
    let second = world.codex("b");
    second.cli("grab schema").ok();
    second.end("other");
    let told = first.start("resume");
    assert_has(&told.text, &["taken over by codex (session b)"]);
    assert_has(&told.notice, &["taken over by codex (session b)"]);
    assert_eq!(world.holder("schema"), "b");
}

#[test]
fn release_drops_the_claim_and_keeps_the_status() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    assert_eq!(world.ok("release"), "Released billing/schema.\n");
    let front = world.front("@schema/assignment.md");
    assert_eq!((&front["status"], &front["assignee"]), (&json!("in_progress"), &Value::Null));
    assert!(!world.exists("app/.syntaur"));
    assert_eq!(world.rows(), ["a schema stopped"]);
    agent.assert_rules(&[("other/a", "pass")]);
    assert_has(&world.fails("release schema"), &["nobody holds"]);
}

#[test]
fn a_context_from_0_1_0_is_honoured_and_its_work_is_held() {
    let world = World::new();
    world.ok("start schema --agent claude");
    let context = old_context(&world, "schema");
    world.write(CONTEXT, format!("\u{feff}{context}\r\n"));
    let agent = world.claude("a");
    agent.start("startup");
    agent.assert_rules(&[("@schema/plan.md", "pass"), ("@api/plan.md", "other-assignment")]);
    assert_eq!(agent.cli("show").json()["slug"], "schema");
    assert_has(&agent.cli("grab schema").fails(), &["held by claude"]);
    assert_has(&world.codex("b").cli("grab api").ok(), &["share files"]);
    assert!(world.read(CONTEXT).contains(&context));
    world.ok("release api");
    agent.cli("complete").ok();
    assert!(!world.exists(CONTEXT));
}

#[test]
fn a_damaged_context_opens_its_folder_closes_the_store_and_can_be_cleared() {
    let world = World::new();
    let gone = old_context(&world, "gone");
    for text in ["", "{\"missionSlug\": ", "[1]", r#"{"assignmentDir": "/etc"}"#, &gone] {
        world.write(CONTEXT, text);
        let agent = world.claude("a");
        agent.assert_rules(&[
            ("app/a", "pass"),
            ("other/a", "outside"),
            ("@schema/plan.md", "other-assignment"),
        ]);
        assert_has(&agent.write("other/a").text, &["damaged", "syntaur release"]);
        assert_has(&world.ok("release"), &["Cleared"]);
        agent.assert_rules(&[("other/a", "pass")]);
    }
    assert!(world.command("mkfifo").arg(world.path("pipe")).status().unwrap().success());
    world.link(CONTEXT, world.path("pipe"));
    world.claude("a").assert_rules(&[("app/a", "pass"), ("other/a", "outside")]);
}

#[test]
fn the_record_outlives_the_context_and_the_assignments_folder() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    std::fs::remove_dir_all(world.path("app/.syntaur")).unwrap();
    agent.assert_rules(&[("@schema/plan.md", "pass"), ("other/a", "outside")]);
    std::fs::remove_dir_all(world.path("@schema")).unwrap();
    agent.assert_rules(&[("app/a", "pass"), ("@schema/plan.md", "other-assignment")]);
    world.ok("release schema");
    agent.assert_rules(&[("other/a", "pass")]);
}

#[test]
fn a_copied_workspace_does_not_lock_its_agent_out_or_release_the_original() {
    let world = World::new();
    let _holder = world.claude("a").holding("schema");
    world.write("other/.syntaur/context.json", world.read(CONTEXT));
    world.claude("b").at("other").assert_rules(&[("other/a", "pass"), ("app/a", "outside")]);
    world.cli("release").dir("other").ok();
    assert_eq!(world.holder("schema"), "a");
}

#[test]
fn a_claim_survives_the_store_moving_behind_a_link() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    std::fs::rename(world.path(".syntaur"), world.path("moved")).unwrap();
    world.link(".syntaur", "moved");
    let second = world.codex("b");
    assert_has(&second.cli("grab schema").fails(), &["session a"]);
    agent.assert_rules(&[("@schema/plan.md", "pass"), ("other/a", "outside")]);
    second.agreed("grab schema --force").ok();
    assert_eq!(world.snapshot("moved/state/claims").len(), 1);
    world.ok("release schema");
    assert!(world.snapshot("moved/state/claims").is_empty() && !world.exists(CONTEXT));
}

#[test]
fn a_displaced_holder_keeps_its_workspace_loses_the_store_and_is_told() {
    let world = World::new();
    let first = world.claude("a").holding("schema");
    world.codex("b").at("other").agreed("grab schema --force --workspace .").ok();
    first.assert_rules(&[
        ("app/a", "pass"),
        ("other/a", "outside"),
        ("@schema/plan.md", "other-assignment"),
    ]);
    for told in [first.write("@schema/plan.md").text, first.cli("progress more").fails()] {
        assert_has(&told, &["taken over by codex (session b)"]);
    }
    first.agreed("release").ok();
    first.assert_rules(&[("third/a", "pass")]);
    assert_eq!(world.holder("schema"), "b");
}

#[test]
fn a_session_that_hands_its_claim_on_is_not_taken_for_displaced() {
    let world = World::new();
    let first = world.claude("a");
    first.cli("grab api").ok();
    first.agreed("grab api --unbound").ok();
    first.assert_rules(&[("@api/plan.md", "pass")]);
}

#[test]
fn a_reservation_is_carried_on_by_a_worktree_an_agent_or_a_session_in_its_workspace() {
    let world = World::new();
    world.commit("app");
    world.ok("grab schema");
    world.paste(&world.fails("grab schema"), "syntaur grab", "app");
    world.claude("a").cli("grab schema").ok();
    assert_eq!(world.holder("schema"), "a");

    world.ok("grab api");
    world.ok("grab api --worktree");
    assert_has(&world.fails("grab api --worktree"), &["reserved"]);
    let mut launched = world.cli("grab api -- cat").spawn();
    eventually(|| {
        world
            .snapshot(".syntaur/state/claims")
            .into_values()
            .any(|(bytes, _)| String::from_utf8_lossy(&bytes).contains("launched"))
            .then_some(())
    });
    assert!(!world.read("@api/assignment.md").contains("--force"));
    let refusal = world.fails("grab api -- echo 'a b'");
    assert!(world.paste(&refusal, "syntaur grab", "app").ends_with("\na b\n"));
    launched.wait().unwrap();
}

#[test]
fn an_old_reservation_needs_attention() {
    let world = World::new();
    world.ok("grab schema");
    assert_eq!(world.json("attention"), json!([]));
    let (path, (bytes, _)) = world.snapshot(".syntaur/state/claims").pop_first().unwrap();
    let mut claim: Value = serde_json::from_slice(&bytes).unwrap();
    claim["grabbedAt"] = "2020-01-01T00:00:00Z".into();
    std::fs::write(path, claim.to_string()).unwrap();
    assert_has(&world.ok("attention"), &["no agent has started in ~/app", "release schema"]);
}

#[test]
fn next_leaves_another_repositorys_abandoned_work_alone() {
    let world = World::new();
    world.ok("edit api --repository .");
    world.claude("a").at("other").holding("schema").end("other");
    let next = || world.cli("grab --next --agent claude");
    assert_eq!(next().json()["assignmentSlug"], "api");
    assert_has(&next().fails(), &["`schema` belongs to ~/other"]);
    next().dir("other").ok();
}

#[test]
fn the_repair_works_after_a_rename() {
    let world = World::new();
    world.ok("grab schema");
    std::fs::rename(world.path("@schema"), world.path("@tables")).unwrap();
    world.ok("release");
    world.ok("grab tables");

    std::fs::rename(world.path("app"), world.path("shop")).unwrap();
    let env = Env::new(world.home.clone(), world.path("shop"), Vec::new());
    let locator =
        Locator { env: &env, state: &StateDir::new(&env), resolver: &Resolver::default() };
    let advice = || locator.bindings(None, &[&env.cwd])[0].advice();
    world.paste(&advice().unwrap(), "syntaur release", "shop");
    assert_eq!(advice(), None);

    std::fs::rename(world.path("shop"), world.path("app")).unwrap();
    world.ok("release");
    world.paste(&world.fails("grab tables"), "syntaur grab", "app");
}
