//! Who gets in, and what they can reach.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::client::{Dashboard, SCHEMA};
use crate::support::{Run, World, assert_has};

const TOKEN: &str = ".config/syntaur/dashboard-token";

#[test]
fn nothing_is_served_without_the_token() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let (host, short) = (server.host(), server.bearer()[..30].to_owned());
    for line in ["GET /", "GET /app.js", "GET /?token=", "GET /api/overview", "POST /api/missions"]
    {
        for headers in [&[host.as_str()][..], &[&host, &short], &[&host, "Authorization: Bearer "]]
        {
            let mut response = server.raw(line, headers);
            assert_eq!(response.status, 401, "{line}");
            assert_has(&response.text(), &["syntaur dashboard --print-url", "Bearer"]);
        }
    }
    assert_eq!(server.socket(&[&host]).status, 401);
}

#[test]
fn the_printed_address_becomes_a_cookie() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let (host, token) = (server.host(), &server.token);
    let url = format!("http://127.0.0.1:{}/?token={token}\n", server.port);
    assert_eq!(world.ok("dashboard --print-url"), url);
    assert_eq!(world.path(TOKEN).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let signed_in = server.raw(&format!("GET //example.com/a?token={token}&q=b"), &[&host]);
    assert_eq!((signed_in.status, signed_in.header("location")), (303, "/example.com/a?q=b"));
    let (cookie, attributes) = signed_in.header("set-cookie").split_once(';').unwrap();
    assert_has(attributes, &["HttpOnly", "SameSite"]);
    let page = server.raw("GET /servers", &[&host, &format!("Cookie: other=é; {cookie}")]);
    assert_eq!(page.status, 200);
    let policy = page.header("content-security-policy");
    assert_has(policy, &["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"]);
}

#[test]
fn a_new_token_replaces_the_old_one_at_once() {
    let world = World::new();
    let mut server = Dashboard::start(&world);
    std::fs::remove_file(world.path(TOKEN)).unwrap();
    server.expect(401, "GET", "/overview", &Value::Null);
    let new = world.json("dashboard --print-url")["token"].as_str().unwrap().to_owned();
    server.expect(401, "GET", "/overview", &Value::Null);
    server.token = new;
    server.get("/overview");
}

#[test]
fn other_sites_are_refused_even_with_the_token() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let (host, bearer) = (server.host(), server.bearer());
    let own = format!("Origin: http://127.0.0.1:{}", server.port);
    for (headers, is_welcome) in [
        ([host.as_str(), &own], true),
        (["Host: localhost:9", "Origin: http://localhost:9"], true),
        (["Host: example.com", "Accept: */*"], false),
        (["Host: localhost.example.com:80", "Origin: http://localhost.example.com:80"], false),
        ([&host, "Origin: http://example.com"], false),
        ([&host, "Origin: http://127.0.0.1:9"], false),
        ([&host, "Origin: null"], false),
    ] {
        let all = [headers[0], headers[1], &bearer];
        let statuses = [server.raw("GET /api/missions", &all).status, server.socket(&all).status];
        assert_eq!(statuses, if is_welcome { [200, 101] } else { [403, 403] }, "{headers:?}");
    }
}

#[test]
fn slugs_never_leave_the_store() {
    let world = World::new();
    let outside =
        ["mission.md", "assignment.md", "secret.md"].map(|name| format!(".syntaur/{name}"));
    for name in &outside {
        world.write(name, "---\ntitle: Secret\n---\n");
    }
    let server = Dashboard::start(&world);
    let content = json!({"content": "---\ntitle: Changed\n---\n"});
    for (method, path) in [
        ("GET", "/missions/../edit"),
        ("PATCH", "/missions/%2e%2e"),
        ("GET", "/missions/billing/assignments/..%2f..%2f../edit"),
        ("PATCH", "/missions/billing/assignments/billing%2f..%2f..%2f.."),
        ("PATCH", &format!("{SCHEMA}/..%2f..%2f..%2f..%2fsecret")),
        ("GET", "/missions/billing/notes/..%2f../secret"),
        ("GET", "/missions/billing/notes/memories/..%2f..%2f..%2fsecret"),
        ("PATCH", "/missions/billing/notes/memories/..%2f..%2f..%2fsecret"),
        ("PUT", "/playbooks/..%2fsecret"),
        ("DELETE", "/playbooks/..%2fsecret"),
        ("DELETE", "/servers/..%2fsecret"),
    ] {
        server.expect(404, method, path, &content);
    }
    let escaping = json!({"content": "---\ntitle: Up\nname: Up\nslug: ../up\n---\n"});
    for path in ["/missions", "/missions/billing/assignments", "/playbooks"] {
        server.expect(400, "POST", path, &escaping);
    }
    for name in &outside {
        assert_eq!(world.read(name), "---\ntitle: Secret\n---\n");
    }
}

#[test]
fn bad_requests_get_an_error_that_names_the_cause() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let version = server.get(&format!("{SCHEMA}/edit"))["version"].clone();
    for (status, method, path, body, cause) in [
        (413, "PATCH", SCHEMA, json!({"content": "a".repeat(4 << 20)}), "limit of 4 MiB"),
        (400, "PATCH", SCHEMA, json!({}), "missing field `content`"),
        (400, "PATCH", SCHEMA, json!({"content": "Words"}), "missing field `version`"),
        (
            400,
            "PATCH",
            SCHEMA,
            json!({"content": "Words", "version": version}),
            "does not open with `---`",
        ),
        (400, "POST", "/missions", json!({"title": " "}), "title is empty"),
        (409, "POST", "/missions", json!({"title": "Billing"}), "already exists"),
        (400, "GET", "/board?limit=many", Value::Null, "limit"),
        (404, "GET", "/todos", Value::Null, "no such endpoint"),
    ] {
        assert_has(server.expect(status, method, path, &body)["error"].as_str().unwrap(), &[cause]);
    }
}

#[test]
fn starting_and_stopping_leave_things_clear() {
    let world = World::new();
    let mut server = Dashboard::start(&world);
    let busy = world.fails(&format!("dashboard --no-open --port {}", server.port));
    assert_has(&busy, &["is already in use", "--port N"]);
    assert_eq!(world.read(".syntaur/dashboard-port"), server.port.to_string());

    server.get("/overview");
    let mut stop = world.command("sh");
    stop.args(["-c", &format!("kill {}", server.process.id())]);
    Run::new(stop, &world.home).ok();
    assert!(server.process.wait().unwrap().success());
    assert!(!world.exists(".syntaur/dashboard-port"));

    assert_has(&world.fails("dashboard --print-url"), &["no dashboard is running"]);
    world.write(TOKEN, "\n");
    assert_has(&world.fails("dashboard --print-url"), &["does not hold a token"]);
}
