use std::collections::BTreeSet;

use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::format::names::visible;
use syntaur_core::hosts::Host;
use syntaur_core::policy::{self, Policy};
use syntaur_core::store::usage::{LIST_PRICES_DATE, Prices, Tokens, UNRECORDED_MODEL};
use syntaur_core::sys::time::Timestamp;
use syntaur_core::views::spending::{self, Filter, Spending, Sum};

use crate::app::App;
use crate::output::{BOLD, Output, PLAIN, Text};
use crate::table::Table;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only what was spent on this mission
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
    /// Only what was spent since a date in UTC (2027-01-31) or a time ago (12h, 7d), to the hour
    #[arg(long, value_name = "WHEN", value_parser = spending::parse_since)]
    since: Option<Timestamp>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures<'a> {
    #[serde(flatten)]
    tokens: Tokens,
    total_tokens: u64,
    /// This is `null` where nothing has a price.
    dollars: Option<f64>,
    unpriced: &'a BTreeSet<String>,
}

impl<'a> From<&'a Sum> for Figures<'a> {
    fn from(Sum { tokens, spend }: &'a Sum) -> Self {
        Self {
            tokens: *tokens,
            total_tokens: spend.tokens,
            dollars: spend.known_dollars(),
            unpriced: &spend.unpriced,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    #[serde(flatten)]
    figures: Figures<'a>,
    list_prices_date: &'static str,
    assignments: Vec<ByAssignment<'a>>,
    sessions: Vec<BySession<'a>>,
    models: Vec<ByModel<'a>>,
}

#[derive(Serialize)]
struct ByAssignment<'a> {
    mission: &'a str,
    slug: &'a str,
    #[serde(flatten)]
    figures: Figures<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BySession<'a> {
    session_id: &'a str,
    host: Option<Host>,
    #[serde(flatten)]
    figures: Figures<'a>,
}

#[derive(Serialize)]
struct ByModel<'a> {
    model: &'a str,
    #[serde(flatten)]
    figures: Figures<'a>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let mission = args.mission.as_deref().map(|slug| store.mission(slug)).transpose()?;
    let filter = Filter { mission: mission.as_ref().map(|it| it.slug.as_str()), since: args.since };
    let settings = Policy::user_layer(&app.env);
    if let Some(error) = &settings.error {
        Output::warn(&error.to_string(), Some("until that is corrected, your prices are left out"));
    }
    let spending = Spending::of(&store.state, &Prices::of_user(&settings), filter)?;
    app.out.report(&report(&spending), || describe(app, &spending, filter));
    Ok(())
}

fn report(spending: &Spending) -> Report<'_> {
    let assignments = spending.by_assignment.iter();
    let sessions = spending.by_session.iter();
    let models = spending.by_model.iter();
    Report {
        figures: (&spending.total).into(),
        list_prices_date: LIST_PRICES_DATE,
        assignments: assignments
            .map(|((mission, slug), sum)| ByAssignment { mission, slug, figures: sum.into() })
            .collect(),
        sessions: sessions
            .map(|it| BySession { session_id: &it.id, host: it.host, figures: (&it.sum).into() })
            .collect(),
        models: models.map(|(model, sum)| ByModel { model, figures: sum.into() }).collect(),
    }
}

fn describe(app: &App, spending: &Spending, filter: Filter) -> Text {
    if spending.by_session.is_empty() {
        let is_narrowed = filter.mission.is_some() || filter.since.is_some();
        return Text::from(if is_narrowed {
            "None of the token use on record matches.".to_owned()
        } else {
            "No token use is on record. It is counted for Claude Code, Codex and OpenCode."
                .to_owned()
        });
    }
    let mut text = table(spending).or("");
    text.line("").line(&format!(
        "Costs are at your own prices, the host's, or the list prices of {LIST_PRICES_DATE}."
    ));
    text.line("A subscription is not billed this way.");
    let unpriced = &spending.total.spend.unpriced;
    if unpriced.contains(UNRECORDED_MODEL) {
        text.line("Tokens whose model was not recorded, as by an earlier release, have no price.");
    }
    let named: Vec<_> =
        unpriced.iter().map(String::as_str).filter(|model| *model != UNRECORDED_MODEL).collect();
    if !named.is_empty() {
        text.line(&format!(
            "No price is known for {}. Add yours under `prices` in {}.",
            visible(&named.join(", ")),
            policy::user_dir(&app.env).join(policy::FILE).display()
        ));
    }
    text
}

fn table(spending: &Spending) -> Table<7> {
    let heading = |name| [name, "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "TOTAL", "COST"];
    let add_row = |table: &mut Table<7>, name: &str, Sum { tokens, spend }: &Sum, style| {
        let [input, output, read, write, total] =
            [tokens.input, tokens.output, tokens.cache_read, tokens.cache_write, spend.tokens]
                .map(grouped);
        let cost = spend.to_string();
        table.row([name, &input, &output, &read, &write, &total, &cost].map(|cell| (cell, style)));
    };
    let add_heading = |table: &mut Table<7>, name| {
        table.row([("", PLAIN); 7]);
        table.row(heading(name).map(|cell| (cell, BOLD)));
    };
    let mut table = Table::new(heading("ASSIGNMENT"));
    for ((mission, slug), sum) in &spending.by_assignment {
        add_row(&mut table, &format!("{mission}/{slug}"), sum, PLAIN);
    }
    if spending.unclaimed.tokens.total() > 0 {
        add_row(&mut table, "(no claim)", &spending.unclaimed, PLAIN);
    }
    add_heading(&mut table, "SESSION");
    for session in &spending.by_session {
        let host = session.host.map_or("session", Host::id);
        add_row(&mut table, &format!("{host} {}", session.id), &session.sum, PLAIN);
    }
    add_heading(&mut table, "MODEL");
    for (model, sum) in &spending.by_model {
        add_row(&mut table, model, sum, PLAIN);
    }
    add_row(&mut table, "In all", &spending.total, BOLD);
    table
}

fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
