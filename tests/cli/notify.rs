//! Notifications, against servers on loopback that these tests start.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{World, assert_has, eventually};

/// Answers each request with the next of `statuses`; 0 never answers, and 429 asks for a pause.
fn server(statuses: &'static [u16]) -> (String, Receiver<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/private-path", listener.local_addr().unwrap());
    let (send, bodies) = mpsc::channel();
    std::thread::spawn(move || {
        let mut kept_open = Vec::new();
        for (status, stream) in statuses.iter().zip(listener.incoming()) {
            let mut reader = BufReader::new(stream.unwrap());
            let headers =
                (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let length = headers
                .filter_map(|line| {
                    line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
                })
                .last();
            let _ =
                send.send(serde_json::from_reader((&mut reader).take(length.unwrap())).unwrap());
            let pause = if *status == 429 { "retry-after: 3600\r\n" } else { "" };
            if *status != 0 {
                write!(
                    reader.get_mut(),
                    "HTTP/1.1 {status} X\r\n{pause}content-length: 0\r\nconnection: close\r\n\r\n"
                )
                .unwrap();
            }
            kept_open.push(reader);
        }
        std::thread::sleep(Duration::from_secs(5));
    });
    (url, bodies)
}

fn next(bodies: &Receiver<Value>) -> Value {
    bodies.recv_timeout(Duration::from_mins(1)).unwrap()
}

pub fn settle(world: &World) {
    eventually(|| (!world.exists(".syntaur/state/outbox")).then_some(()));
}

#[test]
fn an_agents_event_waits_for_the_hook_and_takes_its_routes() {
    let world = World::new();
    let ((plain, posted), (slack, said)) = (server(&[200, 200]), server(&[200]));
    world.configure(&format!(
        "notify:\n  - webhook: {plain}\n  - {{webhook: '{slack}', format: slack, severity: warning}}\n  - {{log: ~/events.log, events: question}}\n  - {{run: [sh, -c, 'cat > got; echo \"$1\" >> got', sh, '{{message}}'], events: [blocked]}}\n"
    ));
    let agent = world.claude("a").holding("schema");
    agent.cli("ask 'Which database?'").ok();
    agent.cli("block --reason '$(touch x) <!channel>'").ok();
    assert_eq!(std::fs::read_dir(world.path(".syntaur/state/outbox")).unwrap().count(), 2);
    agent.looked("");
    let fields = |event: Value| {
        ["event", "severity", "title", "assignment"].map(|field| event[field].clone())
    };
    assert_eq!(
        fields(next(&posted)),
        ["question", "info", "billing/schema has a question", "billing/schema"]
    );
    assert_eq!(fields(next(&posted))[..2], ["blocked", "warning"]);
    assert_eq!(
        next(&said),
        json!({"text": "*billing/schema is blocked*\n$(touch x) &lt;!channel&gt;"})
    );
    settle(&world);
    assert_eq!(world.read_json("events.log")["message"], "Which database?");
    assert!(world.read("got").ends_with("}\n$(touch x) <!channel>\n") && !world.exists("x"));
}

#[test]
fn an_installed_hook_finds_the_cli_by_the_record_outside_the_store() {
    let world = World::new();
    world.ok("install-plugin");
    world.configure("notify: [{log: ~/events.log}]\n");
    let mut hook = world.command(world.path(".claude/skills/syntaur/bin/syntaur-hook"));
    hook.arg("claude").env("PATH", "/nowhere");
    let payload = json!({"hook_event_name": "Notification", "session_id": "a", "message": "Claude needs your permission"});
    assert_eq!(crate::support::Run::new(hook, &world.home).stdin(payload.to_string()).ok(), "");
    settle(&world);
    assert_eq!(world.read_json("events.log")["event"], "attention");
}

#[test]
fn slow_failing_and_absent_webhooks_are_retried_and_reported_without_their_urls() {
    let world = World::new();
    let ((flaky, recovered), (failing, failed), (refusing, refused), (slow, _kept)) =
        (server(&[503, 200]), server(&[500; 9]), server(&[404; 9]), server(&[0; 3]));
    let absent = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let routes = [
        "${FLAKY}",
        &failing,
        &refusing,
        &format!("http://me:private-word@{absent}/private-path"),
        "$UNSET",
    ]
    .map(|url| format!("  - webhook: '{url}'\n"));
    world.configure(&format!(
        "notify:\n{}  - {{webhook: '{slow}', timeout: 300ms}}\n",
        routes.concat()
    ));
    world.cli("block schema --reason x").env("FLAKY", flaky).ok();
    let report = eventually(|| {
        Some(world.cli("doctor").finish().stdout)
            .filter(|it| it.matches("still queued").count() == 3)
    });
    assert_eq!([recovered, refused].map(|bodies| bodies.try_iter().count()), [2, 1]);
    assert!(failed.try_iter().count() >= 3);
    assert_has(
        &report,
        &[
            "answered 500",
            "answered 404",
            "did not answer within 0.3 s",
            "Connection refused",
            "UNSET is not set",
        ],
    );
    assert!(!report.contains("private") && !report.contains("answered 503"), "{report}");
}

#[test]
fn with_no_route_nothing_is_queued() {
    let world = World::new();
    world.configure("notify: [{log: ~/events.log, events: [failed]}]\n");
    world.claude("a").holding("schema").cli("review").ok();
    assert!(!world.exists(".syntaur/state/outbox"));
}

#[test]
fn a_webhook_that_asks_for_a_pause_keeps_its_events_and_holds_up_no_other_route() {
    let world = World::new();
    let (url, posted) = server(&[429, 200, 200]);
    world.configure(&format!("notify: [{{webhook: '{url}'}}, {{log: ~/events.log}}]\n"));
    for (count, slug) in [(1, "schema"), (2, "api")] {
        world.ok(&format!("block {slug} --reason x"));
        let logged = || std::fs::read_to_string(world.path("events.log")).unwrap_or_default();
        eventually(|| (logged().lines().count() == count).then_some(()));
    }
    assert_eq!(next(&posted)["assignment"], "billing/schema");
    let due_in_seconds = |name: &String| {
        let due = name.split('-').next().unwrap().parse::<i128>().unwrap_or(0);
        (due - syntaur_core::sys::time::now().as_nanosecond()) / 1_000_000_000
    };
    eventually(|| {
        let names =
            syntaur_core::sys::files::names_in(&world.path(".syntaur/state/outbox")).unwrap();
        (names.len() == 2 && names.iter().all(|name| due_in_seconds(name) > 3000)).then_some(())
    });
    assert!(posted.try_recv().is_err());
}

#[test]
fn events_reach_a_webhook_in_order_after_more_failures_than_a_few() {
    let world = World::new();
    let (url, posted) = server(&[503, 503, 503, 200, 200]);
    world.configure(&format!("notify: [{{webhook: '{url}'}}]\n"));
    world.ok("block schema --reason x");
    world.ok("block api --reason x");
    let arrived: Vec<_> = (0..5).map(|_| next(&posted)["assignment"].clone()).collect();
    assert_eq!(arrived[3..], ["billing/schema", "billing/api"]);
    settle(&world);
}
