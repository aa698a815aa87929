//! Counting tokens from the hosts' transcripts.

use std::fs::File;
use std::io::Write;

use serde_json::{Value, json};
use syntaur_core::hosts::Host;
use syntaur_core::store::sessions::journal::Entry;
use syntaur_core::store::usage::{self, Tokens, Usage};
use syntaur_core::sys::time::Timestamp;

use crate::home::Home;

const TRANSCRIPT: &str = "a.jsonl";

fn started() -> Home {
    let home = Home::new();
    home.agent("a");
    home
}

fn append(home: &Home, name: &str, text: &str) {
    std::fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
    let mut file = File::options().append(true).create(true).open(home.path(name)).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

fn count(home: &Home) -> Usage {
    usage::update(&home.session("a"), Host::Claude, Some(&home.path(TRANSCRIPT))).unwrap()
}

fn total_after(home: &Home, text: &str) -> u64 {
    append(home, TRANSCRIPT, text);
    count(home).tokens.total()
}

fn message(id: &str, input: u64) -> String {
    let message = json!({"id": id, "usage": {"input_tokens": input}});
    format!("{}\n", json!({"timestamp": Timestamp::now(), "sessionId": "a", "message": message}))
}

fn codex_row(payload: &Value) -> String {
    format!("{}\n", json!({"payload": payload}))
}

#[test]
fn a_message_counts_once_at_its_highest_reading() {
    let home = started();
    for (id, input, total) in [("m1", 10, 10), ("m1", 15, 15), ("m2", 1, 16), ("m1", 12, 16)] {
        assert_eq!(total_after(&home, &message(id, input)), total);
    }
}

#[test]
fn only_the_sessions_own_messages_count() {
    let home = started();
    for line in [
        message("copied", 9000).replace("\"a\"", "\"parent\""),
        "{\"toolUseResult\": {\"usage\": {\"input_tokens\": 7}}}\n".to_owned(),
        "not json \"usage\":\n".to_owned(),
    ] {
        assert_eq!(total_after(&home, &line), 0, "{line}");
    }
}

#[test]
fn a_line_that_is_still_being_written_counts_when_it_is_whole() {
    let (home, line) = (started(), message("m1", 10));
    let (start, rest) = line.split_at(40);
    assert_eq!([total_after(&home, start), total_after(&home, rest)], [0, 10]);
}

#[test]
fn subagents_count_for_their_session() {
    let home = started();
    append(&home, "a/subagents/agent-1.jsonl", &message("m1", 1));
    append(&home, "a/subagents/workflows/w/agent-2.jsonl", &message("m2", 20));
    assert_eq!(total_after(&home, &message("m3", 300)), 321);
}

#[test]
fn a_message_is_shared_among_the_claims_of_the_call_that_it_made() {
    let home = started();
    for (id, input, claims) in
        [("m1", 10, &["m/a"][..]), ("m2", 5, &["m/a", "m/b"]), ("m3", 7, &[])]
    {
        append(&home, TRANSCRIPT, &message(id, input));
        let claims = claims.iter().map(|name| (*name).to_owned()).collect();
        let call = Entry { tool: Some("Bash".into()), claims, ..Entry::new("PreToolUse") };
        home.session("a").journal(&call).unwrap();
    }
    let shares: Vec<_> = count(&home).assignments.into_values().map(Tokens::total).collect();
    assert_eq!(shares, [13, 2]);
}

#[test]
fn what_only_claude_codes_own_sum_shows_counts_once() {
    let home = started();
    let models = json!({"large": {"inputTokens": 10}, "small": {"outputTokens": 7}});
    let sum = format!("{}\n", json!({"sessionId": "a", "modelUsage": models}));
    for (lines, total) in [(message("m1", 10) + &sum, 17), (sum, 17), (message("m2", 1), 18)] {
        assert_eq!(total_after(&home, &lines), total);
    }
}

#[test]
fn codexs_running_total_is_not_summed() {
    let home = started();
    for (input, cached, output) in [(100, 0, 5), (100, 0, 5), (300, 100, 20)] {
        let total =
            json!({"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output});
        total_after(&home, &codex_row(&json!({"info": {"total_token_usage": total}})));
    }
    assert_eq!(
        count(&home).tokens,
        Tokens { input: 200, output: 20, cache_read: 100, cache_write: 0 }
    );
}

#[test]
fn where_codex_lists_each_response_its_running_total_is_passed_over() {
    let home = started();
    let response = codex_row(&json!({"response_id": "r1", "usage": {"input_tokens": 11}}));
    let total = codex_row(&json!({"info": {"total_token_usage": {"input_tokens": 9000}}}));
    assert_eq!(total_after(&home, &(response + &total)), 11);
}

#[test]
fn the_count_outlives_the_transcript() {
    let home = started();
    total_after(&home, &message("m1", 10));
    std::fs::remove_file(home.path(TRANSCRIPT)).unwrap();
    assert_eq!(usage::of_session(&home.session("a")).tokens.total(), 10);
}
