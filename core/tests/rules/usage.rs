//! Counting tokens from the hosts' transcripts, and pricing them.

use std::fs::File;
use std::io::Write;

use serde_json::{Value, json};
use syntaur_core::hosts::Host;
use syntaur_core::policy::Policy;
use syntaur_core::policy::automation::Limit;
use syntaur_core::store::sessions::journal::Entry;
use syntaur_core::store::usage::{self, Prices, Spend, Stage, Tokens, Usage};
use syntaur_core::sys::time::{self, Timestamp};
use syntaur_core::views::spending::{self, Filter, Spending, Sum};

use crate::home::{Home, assert_refused};

const MILLION: u64 = 1_000_000;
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

fn own_prices(home: &Home, yaml: &str) -> Prices {
    home.write(".config/syntaur/hooks.yaml", &format!("prices: {yaml}\n"));
    Prices::load(&home.env("app"))
}

fn answer(id: &str, model: &str, usage: &Value) -> String {
    let message = json!({"id": id, "model": model, "usage": usage});
    format!("{}\n", json!({"timestamp": Timestamp::now(), "sessionId": "a", "message": message}))
}

fn cost_after(home: &Home, text: &str) -> String {
    append(home, TRANSCRIPT, text);
    count(home).spend(&Prices::load(&home.env("app"))).to_string()
}

fn exit_row(model: &str, input: u64, dollars: f64, is_guess: bool) -> String {
    let models = json!({model: {"inputTokens": input, "costUSD": dollars}});
    format!("{}\n", json!({"modelUsage": models, "hasUnknownModelCost": is_guess}))
}

#[test]
fn each_kind_of_token_has_its_own_rate() {
    let hour = json!({"ephemeral_1h_input_tokens": 400_000});
    for (model, usage, cost) in [
        ("claude-opus-5", json!({"input_tokens": MILLION}), "$5.00"),
        ("claude-opus-5", json!({"output_tokens": MILLION}), "$25.00"),
        ("claude-opus-5", json!({"cache_read_input_tokens": MILLION}), "$0.50"),
        ("claude-opus-5", json!({"cache_creation_input_tokens": MILLION}), "$6.25"),
        (
            "claude-opus-5",
            json!({"cache_creation_input_tokens": MILLION, "cache_creation": hour}),
            "$7.75",
        ),
        ("claude-opus-5", json!({"output_tokens": MILLION, "speed": "fast"}), "$50.00"),
        ("claude-opus-4-5", json!({"output_tokens": MILLION, "speed": "fast"}), "unknown"),
        ("claude-haiku-5-5", json!({"input_tokens": 100_000, "output_tokens": MILLION}), "$0.51"),
        ("claude-haiku-5-5", json!({"input_tokens": 100_001, "output_tokens": MILLION}), "$2.55"),
        ("claude-opus-5", json!({"input_tokens": 1}), "<$0.01"),
        ("claude-opus-99", json!({"input_tokens": 1}), "unknown"),
    ] {
        assert_eq!(cost_after(&started(), &answer("m", model, &usage)), cost, "{model} {usage}");
    }
}

#[test]
fn short_prompts_do_not_add_up_to_a_long_one() {
    let usage = json!({"input_tokens": 100_000});
    let lines = ["m1", "m2", "m3"].map(|id| answer(id, "claude-haiku-5-5", &usage));
    assert_eq!(cost_after(&started(), &lines.concat()), "$0.03");
}

#[test]
fn codex_is_priced_by_the_model_and_the_mode_of_each_turn() {
    let home = started();
    let turn =
        |model| format!("{}\n", json!({"type": "turn_context", "payload": {"model": model}}));
    let tier = |tier| codex_row(&json!({"thread_settings": {"service_tier": tier}}));
    for (id, setting, cost) in [
        ("r1", turn("gpt-5.5"), "$30.00"),
        ("r2", turn("gpt-5.4"), "$45.00"),
        ("r3", tier("priority"), "$75.00"),
        ("r4", tier("default"), "$90.00"),
        ("r5", turn("local"), "$90.00 + unknown"),
    ] {
        append(&home, TRANSCRIPT, &setting);
        count(&home);
        let response = json!({"response_id": id, "usage": {"output_tokens": MILLION}});
        assert_eq!(cost_after(&home, &codex_row(&response)), cost);
    }
}

#[test]
fn the_hosts_figure_replaces_the_list_price_but_not_the_users() {
    let (home, usage) = (started(), json!({"input_tokens": MILLION}));
    for (line, cost) in [
        (answer("m1", "claude-opus-5", &usage), "$5.00"),
        (exit_row("claude-opus-5[1m]", MILLION, 5.5, false), "$5.50"),
        (answer("m2", "claude-opus-5", &usage), "$10.50"),
        (exit_row("claude-opus-5[1m]", 3 * MILLION, 16.5, false), "$16.50"),
    ] {
        assert_eq!(cost_after(&home, &line), cost, "{line}");
    }
    own_prices(&home, "{claude-opus-5: {input: 1, output: 1}}");
    assert_eq!(cost_after(&home, ""), "$3.00");
}

#[test]
fn a_price_that_claude_code_has_guessed_is_not_taken() {
    for (is_guess, cost) in [(true, "unknown"), (false, "$2.00")] {
        let lines =
            answer("m", "new", &json!({"input_tokens": 10})) + &exit_row("new", 10, 2.0, is_guess);
        assert_eq!(cost_after(&started(), &lines), cost);
    }
}

#[test]
fn a_model_that_the_hosts_sum_names_differently_counts_once() {
    let lines = answer("m", "claude-opus-5", &json!({"input_tokens": 10}))
        + &exit_row("our-gateway", 10, 2.0, false);
    assert_eq!(total_after(&started(), &lines), 10);
}

#[test]
fn a_model_is_known_under_the_names_that_hosts_and_providers_give_it() {
    let prices = own_prices(&Home::new(), "{Qwen3: {input: 0, output: 0}}");
    for (model, is_known) in [
        ("opus", true),
        ("sonnet[1m]", true),
        ("claude-haiku-4-5-20251001", true),
        ("claude-haiku-4-5@20251001", true),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", true),
        ("openrouter/anthropic/claude-haiku-4.5", true),
        ("openai/gpt-5.5-2026-04-23", true),
        ("ollama/qwen3", true),
        ("claude-haiku-4-5-turbo", false),
        ("gpt-5.55", false),
        ("模型模型模型模型", false),
        ("", false),
    ] {
        assert_eq!(prices.knows(model), is_known, "{model}");
    }
}

#[test]
fn the_users_price_falls_back_on_its_input_rate_and_may_have_a_long_tier() {
    let home = started();
    own_prices(&home, "{own: {input: $10, output: 0, long: {above: 128k, input: 20, output: 0}}}");
    for (id, tokens, cost) in [("m1", 100_000, "$1.00"), ("m2", 200_000, "$5.00")] {
        let usage = json!({"cache_read_input_tokens": tokens});
        assert_eq!(cost_after(&home, &answer(id, "own", &usage)), cost);
    }
}

#[test]
fn a_price_or_a_budget_that_would_mislead_is_a_mistake() {
    let home = Home::new();
    for (settings, cause) in [
        ("prices: {m: {input: -1, output: 1}}", "is not a price"),
        ("prices: {m: {input: 1}}", "missing field `output`"),
        ("prices: {m: {input: 1, output: 1, long: {above: 5, input: 1, output: 1}}}", "`above`"),
        ("prices: {m: {input: 0, output: 0}}", "belongs in your own hooks.yaml"),
        ("budget: {session: 19.99}", "for dollars, write $19.99"),
        ("budget: {session: $0}", "above zero"),
    ] {
        home.write("app/.syntaur/hooks.yaml", settings);
        let policy = Policy::at(&home.env("app"), &home.resolved("app"));
        assert_refused(policy.require_readable(), cause);
        assert!(!Prices::load(&home.env("app")).knows("m"));
    }
}

#[test]
fn dollars_are_read_as_people_write_them_or_refused() {
    for (text, amount) in [("20", 20.0), ("$20", 20.0), ("0.50", 0.5), ("$1,000.25", 1000.25)] {
        assert_eq!(usage::parse_dollars(text), Ok(amount));
    }
    for text in ["", "$", "0", "-1", "1,50", "inf", "NaN", "1e3", "2M", "€5"] {
        assert!(usage::parse_dollars(text).unwrap_err().contains("not an amount"), "{text}");
    }
}

#[test]
fn of_two_limits_the_lower_holds_and_tokens_do_not_lift_dollars() {
    let (few, many, cheap) = (Limit::Tokens(5), Limit::Tokens(9), Limit::Dollars(1.0));
    assert_eq!(Limit::lowest([Some(many), Some(few)]), [few]);
    assert_eq!(Limit::lowest([Some(cheap), Some(Limit::Dollars(2.0))]), [cheap]);
    assert_eq!(Limit::lowest([Some(cheap), Some(many)]), [cheap, many]);
    let stage = |dollars| Spend { dollars, ..Spend::default() }.stage(cheap, 80);
    assert_eq!([0.79, 0.8, 1.0].map(stage), [None, Some(Stage::Near), Some(Stage::Over)]);
}

#[test]
fn a_reported_message_counts_once_and_a_cost_of_zero_is_no_price() {
    let home = started();
    for (id, model, reported, cost) in [
        ("m1", "local", 0.25, "$0.25"),
        ("m1", "local", 0.25, "$0.25"),
        ("m2", "claude-opus-5", 0.0, "$5.25"),
        ("m3", "local", 0.0, "$5.25 + unknown"),
    ] {
        let message = json!({"id": id, "model": model, "input": MILLION, "cost": reported});
        let message = serde_json::from_value(message).unwrap();
        usage::record(&home.session("a"), Host::OpenCode, &message).unwrap();
        let spend = usage::of_session(&home.session("a")).spend(&Prices::default());
        assert_eq!(spend.to_string(), cost);
    }
}

#[test]
fn a_record_without_models_opens_whole_and_goes_on_counting() {
    let (home, old_line) = (started(), message("old", 30));
    append(&home, TRANSCRIPT, &old_line);
    let tokens = |input| json!({"inputTokens": input, "outputTokens": 0, "cacheReadTokens": 0, "cacheWriteTokens": 0});
    let cursor = json!({"offset": old_line.len(), "counted": [], "reported": tokens(0)});
    let record = json!({
        "version": 1, "sessionId": "a", "host": "claude", "updated": "2026-12-01T09:30:00Z",
        "tokens": tokens(30), "assignments": {"billing/api": tokens(20)},
        "transcripts": {home.path(TRANSCRIPT).to_str().unwrap(): cursor},
    });
    home.write(".syntaur/state/usage/a.json", &record.to_string());
    assert_eq!(cost_after(&home, ""), "unknown");
    let new_line = answer("new", "claude-opus-5", &json!({"input_tokens": MILLION}));
    assert_eq!(cost_after(&home, &new_line), "$5.00 + unknown");
    let (used, prices) = (count(&home), Prices::default());
    assert_eq!(used.spend(&prices).tokens, MILLION + 30);
    assert_eq!(used.spend_on("billing/api", &prices).tokens, 20);
}

#[test]
fn a_line_too_long_for_a_message_is_passed_over_once() {
    let home = started();
    let offset = || {
        let record = std::fs::read(home.path(".syntaur/state/usage/a.json")).unwrap();
        let record: Value = serde_json::from_slice(&record).unwrap();
        record["transcripts"][home.path(TRANSCRIPT).to_str().unwrap()]["offset"].clone()
    };
    assert_eq!(total_after(&home, &"x".repeat(9 << 20)), 0);
    assert_eq!(offset(), 9 << 20);
    assert_eq!(total_after(&home, &message("the end of that line", 7)), 0);
    assert_eq!(total_after(&home, &message("m1", 10)), 10);
}

#[test]
fn a_call_reads_only_recent_transcripts_and_none_is_lost_or_counted_again() {
    let home = started();
    let write = |folder: &str, agent: u64, id: &str| {
        append(&home, &format!("{folder}a/subagents/agent-{agent}.jsonl"), &message(id, 1));
    };
    let at_call = |subagent| {
        let (session, transcript) = (home.session("a"), home.path(TRANSCRIPT));
        usage::update_at_call(&session, Host::Claude, &transcript, subagent).unwrap().tokens.total()
    };
    (100..300).for_each(|agent| write("", agent, "first"));
    assert_eq!(total_after(&home, &message("m1", 1)), 201);
    let record = std::fs::read_to_string(home.path(".syntaur/state/usage/a.json")).unwrap();
    assert_eq!(record.matches(".jsonl").count(), 16);

    write("", 100, "first");
    write("", 100, "second");
    assert_eq!([at_call(None), at_call(Some("100"))], [201, 202]);
    write("", 101, "second");
    assert_eq!(total_after(&home, ""), 203);

    std::fs::create_dir(home.path("moved")).unwrap();
    for name in [TRANSCRIPT, "a"] {
        std::fs::rename(home.path(name), home.path("moved").join(name)).unwrap();
    }
    write("moved/", 102, "second");
    let moved = home.path("moved").join(TRANSCRIPT);
    let used = usage::update(&home.session("a"), Host::Claude, Some(&moved)).unwrap();
    assert_eq!(used.tokens.total(), 204);
}

#[test]
fn spending_is_summed_by_work_and_by_day() {
    let home = started();
    for (time, claims) in [
        ("2027-01-01T09:40:00Z", &["billing/api", "billing/docs"][..]),
        ("2027-01-03T23:10:00Z", &["shop/cart"]),
        ("2027-01-04T08:00:00Z", &[]),
    ] {
        let message =
            json!({"id": time, "model": "claude-opus-5", "usage": {"input_tokens": MILLION}});
        append(&home, TRANSCRIPT, &format!("{}\n", json!({"timestamp": time, "message": message})));
        let (at, claims) = (time.parse().unwrap(), claims.iter().map(|it| (*it).into()).collect());
        let call = Entry { at, tool: Some("Bash".into()), claims, ..Entry::new("PreToolUse") };
        home.session("a").journal(&call).unwrap();
    }
    count(&home);
    let of = |mission, since: Option<&str>| {
        let since = since.map(|text| spending::parse_since(text).unwrap());
        Spending::of(&home.user().state, &Prices::default(), Filter { mission, since }).unwrap()
    };
    let cost = |sum: &Sum| sum.spend.to_string();
    let all = of(None, None);
    assert_eq!([&all.total, &all.unclaimed].map(cost), ["$15.00", "$5.00"]);
    assert_eq!(all.by_mission.values().map(cost).collect::<Vec<_>>(), ["$5.00", "$5.00"]);
    assert_eq!(cost(&all.by_assignment[&("billing".into(), "api".into())]), "$2.50");
    let days = |minutes_east| {
        let days = all.by_day(3, "2027-01-04T12:00:00Z".parse().unwrap(), minutes_east);
        days.iter().map(|(day, sum)| format!("{day} {}", sum.spend)).collect::<Vec<_>>()
    };
    assert_eq!(days(0), ["2027-01-02 $0.00", "2027-01-03 $5.00", "2027-01-04 $5.00"]);
    assert_eq!(days(60), ["2027-01-02 $0.00", "2027-01-03 $0.00", "2027-01-04 $10.00"]);
    for (mission, since, total) in [
        (Some("billing"), None, "$5.00"),
        (Some("billing"), Some("2027-01-02"), "$0.00"),
        (None, Some("2027-01-01T09:59:00Z"), "$15.00"),
        (None, Some("2027-01-04"), "$5.00"),
    ] {
        assert_eq!(cost(&of(mission, since).total), total, "{mission:?} {since:?}");
    }
}

#[test]
fn a_period_may_start_a_time_ago() {
    for (text, hours) in [("12h", 12), ("7d", 168), ("2 weeks ago", 336)] {
        assert_eq!(time::since(spending::parse_since(text).unwrap()).as_hours(), hours);
    }
    assert!(spending::parse_since("soon").unwrap_err().contains("7d"));
}
