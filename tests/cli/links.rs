//! Agents can write in the store, and a repository can hold anything, while the hook and the
//! user's commands run outside any sandbox. No link there may lead them to other files.

use serde_json::json;

use crate::support::{World, assert_has, fake_token};

fn with_private_files() -> World {
    let world = World::new();
    for name in ["checkpoint", "_index.md", "inbox/1.queued", "1.queued"] {
        world.write(&format!("private/{name}"), "---\ndescription: private\n---\nprivate\n");
    }
    world
}

#[test]
fn links_among_the_stores_folders_are_not_followed() {
    for link in [
        ".syntaur/state/outbox",
        ".syntaur/state/sessions/a",
        ".syntaur/state/sessions/a/inbox",
        "@/memories",
    ] {
        let world = with_private_files();
        world.configure("notify: [{log: ~/events.log}]\n");
        let (agent, before) = (world.claude("a").holding("schema"), world.snapshot("private"));
        let _ = std::fs::remove_dir_all(world.path(link));
        world.link(link, world.path("private"));
        world.link(".syntaur/playbooks/linked.md", world.path("private/checkpoint"));
        let said =
            agent.wrote("@schema/assignment.md").text + &agent.send("Notification", json!({})).text;
        world.ok("deliver");
        assert!(
            !said.contains("private") && !agent.start("resume").text.contains(": private"),
            "{link}: {said}"
        );
        assert_eq!(world.snapshot("private"), before, "{link}");
        assert_eq!(agent.write("other/a").decision, "deny", "{link}");
    }
}

#[test]
fn a_repositorys_links_neither_read_nor_write_outside_it() {
    let world = with_private_files();
    let before = world.snapshot("private");
    world.link("other/.syntaur/hooks.yaml", "../../private/checkpoint");
    let notice = world.claude("a").at("other").bash("ls").notice;
    assert!(
        notice.contains("leads out of the project") && !notice.contains("description"),
        "{notice}"
    );
    world.link("app/.syntaur/hooks.schema.json", "../../private/checkpoint");
    world.ok("guards init");
    assert_eq!(world.snapshot("private"), before);
}

#[test]
fn a_plan_with_a_credential_stays_out_of_the_store() {
    let world = World::new();
    let approve = json!({"tool_name": "ExitPlanMode", "tool_response": {"plan": format!("Use {}", fake_token())}});
    assert_has(
        &world.claude("a").holding("schema").send("PostToolUse", approve).text,
        &["secrets/credential", "not saved"],
    );
    assert!(!world.read("@schema/plan.md").contains(&fake_token()));
}
