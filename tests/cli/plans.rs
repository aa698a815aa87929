//! Making a mission at once, and correcting it.

use serde_json::json;

use crate::support::{World, assert_has, column};

const PLAN: &str = "# Shop\nSell things.\n\n## Cart\nHold them.\n- [ ] It adds\n\n\
                    ## Tax, and duty\nPriority: high\n\n\
                    ## Pay\n**Depends on:** tax, and duty, cart\n- [ ] It pays\n  in full\n";

#[test]
fn a_plan_becomes_a_mission_however_it_was_saved() {
    for text in [PLAN.to_owned(), format!("\u{feff}{}", PLAN.replace('\n', "\r\n"))] {
        let world = World::new();
        let before = world.snapshot("");
        let planned = world.cli("create-mission --from - --dry-run").stdin(text.clone()).ok();
        assert_has(&planned, &["Would create", "└─ pay"]);
        assert_eq!(world.snapshot(""), before);

        world.cli("create-mission --from -").stdin(text).ok();
        let pay = world.front(".syntaur/missions/shop/assignments/pay/assignment.md");
        assert_eq!(pay["dependsOn"], json!(["tax-and-duty", "cart"]));
        assert_has(&world.ok("show pay"), &["It pays in full"]);
        assert_eq!(world.json("grab --next --mission shop")["assignmentSlug"], "tax-and-duty");
        world.ok("rebuild --check");
    }
}

#[test]
fn dependencies_are_read_as_people_write_them() {
    let both = json!(["cart", "tax"]);
    for (text, wanted, objective) in [
        ("Depends on:\n\n- [Cart](#cart)\n- Tax\n\n1. Go", &both, "1. Go"),
        ("Depends on:\n- Cart\n\n- Tax", &both, "- Tax"),
        ("Requires: Cart, Node 20 and Tax", &both, "Requires: Cart, Node 20 and Tax"),
        ("Requires: Taxi, Card", &json!([]), "Requires: Taxi, Card"),
        ("Dependencies:\n- express", &json!([]), "- express"),
        ("Depends on:\nCart and Tax", &both, "Cart and Tax"),
        ("### Depends on\r\n\r\n1. Cart\r\n2. Tax\r\n- [ ] It pays\r\n\r\nGo", &both, "Go"),
        ("- Depends on:\n  * Cart, Tax\n- Be quick", &both, "- Be quick"),
        ("Depends on:\n- Cart\n- Tax\n- Priority: high\n\nGo", &both, "Go"),
        (
            "Blocked by:\n- Cart\n- Tax\n- The lawyers",
            &both,
            "Blocked by:\n- Cart\n- Tax\n- The lawyers",
        ),
        ("depends on Cart and Tax.", &both, "depends on Cart and Tax."),
        ("Depends on the weather.", &json!([]), "Depends on the weather."),
    ] {
        let world = World::new();
        let plan = format!("# Shop\n## Cart\n## Tax\n## Pay\n{text}\n");
        world.cli("create-mission --from -").stdin(plan).ok();
        let file = ".syntaur/missions/shop/assignments/pay/assignment.md";
        assert_eq!(&world.front(file)["dependsOn"], wanted, "{text}");
        assert_has(&world.read(file), &[&format!("## Objective\n\n{objective}\n\n## ")]);
    }
}

#[test]
fn a_faulty_plan_names_its_line_and_makes_nothing() {
    let world = World::new();
    for (old, new, complaint) in [
        ("duty, cart", "duty, kart", "plan.md:12: no assignment of this plan is called \"kart\""),
        ("Hold them.", "Depends on:\n- Kart", "no assignment of this plan is called \"Kart\""),
        ("## Pay", "## Refunds\n## Close\nBlocked by: Refnuds\n## Pay", "did you mean `refunds`"),
        ("## Pay", "## Refunds\n## Close\nRequires: Node, Refund\n## Pay", "called \"Refund\""),
        ("high", "soon", "plan.md:9: `soon` is not a priority"),
        ("## Pay", "## Cart", "plan.md:11: an earlier assignment"),
        ("Hold them.", "Depends on: Pay", "form a cycle"),
        ("# Shop\n", "", "plan.md:1: a plan starts with"),
    ] {
        world.write("app/plan.md", PLAN.replacen(old, new, 1));
        let before = world.snapshot("");
        assert_has(&world.fails("create-mission --from plan.md"), &[complaint]);
        assert_eq!(world.snapshot(""), before);
    }
}

#[test]
fn cancelled_work_counts_toward_nothing_and_can_come_back() {
    let world = World::new();
    world.ok("edit api --depends-on schema");
    world.ok("block schema --reason stuck");
    assert_has(&world.fails("cancel schema"), &["needs a reason"]);
    let cancelled = world.cli("cancel schema --reason unwanted").finish();
    assert_has(&cancelled.stderr, &["`api` depends on it"]);
    assert!(!column(&world.json("attention"), "assignment").contains(&"schema".to_owned()));
    assert_has(&world.fails("grab api"), &["`schema` (cancelled)"]);

    assert_eq!(world.json("reopen schema")["to"], "blocked");
    world.ok("cancel schema --reason unwanted");
    for line in ["edit api --remove-dependency schema", "start api", "complete api"] {
        world.ok(line);
    }
    assert_eq!(world.front("@/_status.md")["status"], "completed");
}

#[test]
fn a_custom_state_called_cancelled_keeps_its_way_out() {
    let world = World::new();
    let statuses = "statuses:\n  definitions:\n    - id: cancelled\n  transitions:\n    \
                    - from: cancelled\n      command: start\n      to: in_progress\n";
    world.replace(".syntaur/config.md", "---\n", &format!("---\n{statuses}"));
    world.replace("@schema/assignment.md", "status: pending", "status: cancelled");
    assert_eq!(world.json("start schema")["to"], "in_progress");
}

#[test]
fn a_new_slug_takes_its_dependants_its_snapshots_and_its_branch_along() {
    let world = World::with_history();
    world.ok("edit api --depends-on schema");
    world.hand_in("schema", 1);
    assert_has(&world.fails("edit schema --slug tables"), &["it is claimed"]);
    world.ok("release schema");
    assert_has(&world.fails("edit schema --slug api"), &["api"]);
    world.ok("edit schema --slug tables --objective 'Store *all* of it.'");
    assert!(!world.exists("@schema"));
    assert_eq!(world.front("@api/assignment.md")["dependsOn"], json!(["tables"]));
    assert_has(&world.ok("brief tables"), &["Store *all* of it."]);
    assert_ne!(world.json("undo tables --list"), json!([]));
    assert_has(&world.ok("merge tables"), &["Removed", "Now ready: api"]);
    world.ok("rebuild --check");
}

#[test]
fn a_criterion_can_be_removed() {
    let world = World::new();
    world.ok("create-assignment Tax --mission billing --criterion First --criterion Second");
    world.ok("criteria remove 1 --assignment tax");
    assert_has(&world.ok("brief tax"), &["1. Second"]);
    assert_has(&world.fails("criteria remove 2 --assignment tax"), &["2"]);
}

#[test]
fn work_stays_with_the_repository_in_which_it_was_created() {
    let world = World::empty();
    for project in ["app", "blog"] {
        world.write(&format!("{project}/README.md"), "hello\n");
        world.git(project, "init -q -b main --template=");
        world.commit(project);
    }
    world
        .cli("create-mission --from -")
        .stdin("# Blog\n## Post\nPriority: critical\n")
        .dir("blog")
        .ok();
    world.cli("create-mission --from -").stdin("# Shop\n## Cart\n").ok();
    assert_has(&world.ok("list"), &["PROJECT", "blog", "app"]);
    assert_eq!(column(&world.json("list --here"), "slug"), ["cart"]);
    assert_eq!(column(&world.json("status --here"), "slug"), ["shop"]);
    assert_eq!(world.json("grab --next --worktree")["assignmentSlug"], "cart");
    assert_has(&world.fails("grab --next --worktree"), &["`post` belongs to ~/blog"]);
    assert_has(&world.fails("grab post --worktree"), &["belongs to ~/blog", "--workspace"]);
}
