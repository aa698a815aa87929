//! Token use and budgets.

use std::io::Write;

use serde_json::{Value, json};
use syntaur_core::sys::time::Timestamp;

use crate::support::{Agent, World, assert_has, assert_text, column, eventually};

fn append(world: &World, name: &str, text: &str) {
    world.write(&format!("{name}.keep"), "");
    std::fs::File::options()
        .append(true)
        .create(true)
        .open(world.path(name))
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
}

fn message(id: &str, input: u64, output: u64) -> String {
    let usage = json!({"input_tokens": input, "output_tokens": output, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": null});
    format!(
        "{}\n",
        json!({"type": "assistant", "timestamp": Timestamp::now(), "sessionId": "a", "message": {"id": id, "usage": usage}})
    )
}

fn send(world: &World, agent: &Agent, event: &str) -> (String, String) {
    let answer = agent.send(
        event,
        json!({"tool_name": "Read", "transcript_path": world.path(&format!("{}.jsonl", agent.id))}),
    );
    (answer.text, answer.notice)
}

fn totals(report: &Value) -> (u64, Vec<String>) {
    (report["totalTokens"].as_u64().unwrap(), column(&report["assignments"], "totalTokens"))
}

#[test]
fn each_message_counts_once_and_for_the_claim_of_its_time() {
    let world = World::new();
    let agent = world.claude("a");
    send(&world, &agent, "SessionStart");
    for (slug, id, input) in [("schema", "m1", 10), ("api", "m2", 200)] {
        agent.cli(&format!("grab {slug}")).ok();
        append(&world, "a.jsonl", &(message(id, input, 1) + &message(id, input, 5)));
        agent.bash("ls");
        agent.cli("complete").ok();
    }
    append(&world, "a.jsonl", &message("copied", 9000, 0).replace("\"a\"", "\"parent\""));
    append(
        &world,
        "a.jsonl",
        "{\"toolUseResult\": {\"usage\": {\"input_tokens\": 7}}}\nnot json \"usage\":\n",
    );
    append(&world, "a/subagents/agent-1.jsonl", &message("m3", 30, 0));
    agent.bash("ls");
    let line = message("m4", 4000, 0);
    append(&world, "a.jsonl", &line[..40]);
    assert_eq!(totals(&world.json("usage")), (3250, vec!["1205".into(), "1015".into()]));
    send(&world, &agent, "Stop");
    append(&world, "a.jsonl", &(line[40..].to_owned() + &message("m2", 200, 5)));
    send(&world, &agent, "Stop");
    std::fs::remove_file(world.path("a.jsonl")).unwrap();
    assert_text!(world.ok("usage"));
    assert_eq!(totals(&world.json("usage --mission billing")).0, 2220);
}

#[test]
fn codexs_responses_count_in_every_subagent_and_an_inherited_total_does_not() {
    let world = World::new();
    let agent = world.codex("c");
    for name in ["c", "stopped", "closed"] {
        let usage = json!({"input_tokens": 111, "cached_input_tokens": 100, "cache_write_input_tokens": 10, "output_tokens": 2});
        let record = json!({"payload": {"response_id": name, "usage": usage}});
        let total = json!({"payload": {"info": {"total_token_usage": {"input_tokens": 9000}}}});
        append(&world, &format!("{name}.jsonl"), &format!("{record}\n{total}\n"));
    }
    let (stopped, closed) = (world.path("stopped.jsonl"), world.path("closed.jsonl"));
    send(&world, &agent, "Stop");
    agent.send("SubagentStop", json!({"agent_id": "1", "agent_transcript_path": stopped}));
    agent.send("PostToolUse", json!({"agent_id": "2", "transcript_path": closed}));
    let report = world.json("usage");
    let fields = ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"];
    assert_eq!(fields.map(|field| report[field].clone()), [3, 300, 30, 6]);
}

#[test]
fn a_budget_warns_once_as_it_nears_and_once_as_it_is_crossed() {
    let world = World::new();
    world.configure("budget: {assignment: 10k}\nnotify: [{log: ~/events.log}]\n");
    let agent = world.claude("a").holding("schema");
    agent.looked("");
    let spend = |id, tokens: u64| {
        append(&world, "a.jsonl", &message(id, tokens - 1000, 0));
        send(&world, &agent, "PostToolUse")
    };
    assert_eq!(spend("m1", 7000), Default::default());
    let (text, notice) = spend("m2", 1000);
    assert_has(
        &text,
        &["budget/near", "billing/schema has used 8000 tokens of its budget of 10000"],
    );
    assert_has(&notice, &["8000"]);
    assert_eq!(spend("m3", 1000), Default::default());
    assert_has(&spend("m4", 1000).0, &["budget/over"]);
    eventually(|| (!world.exists(".syntaur/state/outbox")).then_some(()));
    assert_eq!(world.read_json("events.log")["event"], "budget");
}

#[test]
fn a_transcript_that_moves_is_not_counted_again() {
    let world = World::new();
    let agent = world.claude("a");
    append(&world, "a.jsonl", &message("m1", 10, 0));
    append(&world, "a/subagents/agent-1.jsonl", &message("m2", 20, 0));
    send(&world, &agent, "SessionStart");
    send(&world, &agent, "Stop");
    append(&world, "moved/empty", "");
    for name in ["a.jsonl", "a"] {
        std::fs::rename(world.path(name), world.path("moved").join(name)).unwrap();
    }
    append(&world, "moved/a.jsonl", &message("m3", 40, 0));
    agent.send("Stop", json!({"transcript_path": world.path("moved/a.jsonl")}));
    assert_eq!(totals(&world.json("usage")).0, 3070);
}

#[test]
fn the_subagents_of_workflows_are_counted_while_they_run() {
    let world = World::new();
    append(&world, "a.jsonl", &message("m1", 1, 0));
    for workflow in ["wf_1", "wf_2"] {
        let transcript = format!("a/subagents/workflows/{workflow}/agent-1.jsonl");
        append(&world, &transcript, &message(workflow, 10, 0));
    }
    send(&world, &world.claude("a"), "Stop");
    assert_eq!(totals(&world.json("usage")).0, 3021);
}

#[test]
fn the_history_that_a_codex_fork_replays_counts_once() {
    let row = |second: u8, payload: Value| {
        format!(
            "{}\n",
            json!({"timestamp": format!("2027-01-01T09:00:{second:02}Z"), "payload": payload})
        )
    };
    let count = |second, total: u64, last: u64| {
        let [total, last] = [total, last].map(|tokens| json!({"input_tokens": tokens}));
        row(second, json!({"info": {"total_token_usage": total, "last_token_usage": last}}))
    };
    let history = |first, second| count(first, 4000, 4000) + &count(second, 9000, 5000);
    for (replay, own_second, parent_stays) in [
        (history(30, 30), 30, true),
        (history(30, 33), 40, true),
        (history(10, 20), 40, false),
        (history(30, 30), 40, false),
        (String::new(), 40, false),
    ] {
        let world = World::new();
        append(&world, "parent.jsonl", &history(10, 20));
        for event in ["SessionStart", "Stop"] {
            send(&world, &world.codex("parent"), event);
        }
        if !parent_stays {
            std::fs::remove_file(world.path("parent.jsonl")).unwrap();
        }
        let start = row(30, json!({"id": "fork", "forked_from_id": "parent"}));
        for rows in [start + &replay, count(own_second, 9500, 500)] {
            append(&world, "fork.jsonl", &rows);
            send(&world, &world.codex("fork"), "Stop");
        }
        assert_eq!(totals(&world.json("usage")).0, 9500, "{replay}");
    }
}

#[test]
fn a_budget_in_billions_is_not_taken_for_a_few_tokens() {
    let world = World::new();
    world.configure("budget: {session: 2B}\n");
    append(&world, "a.jsonl", &message("m1", 1_900_000_000, 0));
    let agent = world.claude("a");
    agent.start("startup");
    let (warning, _) = send(&world, &agent, "PostToolUse");
    assert_has(&warning, &["budget/near", "2000000000"]);
}

fn report_message(agent: &Agent, id: &str, model: &str, cost: f64) {
    let usage = json!({"id": id, "model": model, "input": 1_000_000, "output": 0, "cacheRead": 0, "cacheWrite": 0, "cost": cost});
    agent.send("Usage", json!({"usage": usage}));
}

#[test]
fn costs_are_shown_by_model_and_an_unknown_one_is_never_zero() {
    let world = World::new();
    let agent = Agent::new(&world, "opencode", "o");
    agent.start("startup");
    for (id, model, cost) in [("1", "big", 1.5), ("2", "gpt-5.2", 0.0), ("3", "local", 0.0)] {
        report_message(&agent, id, model, cost);
    }
    assert_text!(world.ok("usage"));
    let report = world.json("usage --since 2h");
    assert_eq!(column(&report["models"], "dollars"), ["1.5", "1.75", "null"]);
    assert_eq!([&report["dollars"], &report["unpriced"]], [&json!(3.25), &json!(["local"])]);
    assert_eq!(world.json("usage --since 2999-01-01")["totalTokens"], 0);

    world.write(".config/syntaur/hooks.yaml", "prices: {local: {input: 0.25, output: 1}}\n");
    assert_eq!(world.json("usage")["dollars"], 3.5);
    world.write(".config/syntaur/hooks.yaml", "prices: {local: {input: cheap}}\n");
    assert_has(&world.cli("usage").finish().stderr, &["`cheap` is not a price", "left out"]);
}

#[test]
fn a_budget_in_dollars_covers_every_holder_and_names_what_it_cannot_price() {
    let world = World::new();
    world.configure("budget: {assignment: $20}\n");
    let spend = |agent: &Agent, id, model, cost| {
        agent.looked("");
        report_message(agent, id, model, cost);
        send(&world, agent, "PostToolUse")
    };
    let first = world.claude("a").holding("schema");
    assert_eq!(spend(&first, "m1", "big", 10.0), Default::default());
    assert_has(&spend(&first, "m2", "local", 0.0).1, &["local has no price"]);
    assert_eq!(spend(&first, "m3", "local", 0.0), Default::default());
    first.end("other");

    let second = world.claude("b");
    second.start("startup");
    assert_has(
        &spend(&second, "m1", "big", 6.5).0,
        &["budget/near", "billing/schema has used $16.50 of its budget of $20.00"],
    );
    assert_has(&spend(&second, "m2", "big", 3.5).0, &["budget/over"]);
}

#[test]
fn the_cost_of_an_assignment_follows_it_to_a_new_slug() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.looked("");
    report_message(&agent, "m1", "big", 2.0);
    agent.cli("complete").ok();
    world.ok("edit schema --slug tables");
    let assignments = &world.json("usage")["assignments"];
    assert_eq!(
        [column(assignments, "slug"), column(assignments, "dollars")],
        [["tables"], ["2.0"]]
    );
}
