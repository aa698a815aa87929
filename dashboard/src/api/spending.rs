//! What the agents have cost. It reads every session's record, so pages fetch it apart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use syntaur_core::store::usage::{Prices, Spend};
use syntaur_core::sys::time::Timestamp;
use syntaur_core::views::spending::{self, Filter, Sum};
use ts_rs::TS;

use crate::call::{Call, Reply, ok};

const DAYS: usize = 30;

#[derive(Serialize, TS)]
pub struct Cost {
    /// This is `$1.23`, `unknown` or `$1.23 + unknown`.
    text: String,
    /// This is null if nothing in it has a price.
    dollars: Option<f64>,
    tokens: u64,
}

impl From<&Spend> for Cost {
    fn from(spend: &Spend) -> Self {
        Self { text: spend.to_string(), dollars: spend.known_dollars(), tokens: spend.tokens }
    }
}

#[derive(Serialize, TS)]
pub struct Spending {
    total: Cost,
    /// By the slug of each mission or, within one mission, of each assignment.
    parts: BTreeMap<String, Cost>,
    /// The oldest comes first, and idle days are there too.
    days: Vec<Day>,
    /// The models that have no price.
    unpriced: Vec<String>,
}

#[derive(Serialize, TS)]
struct Day {
    date: String,
    cost: Cost,
}

pub fn show(call: &Call) -> Reply {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Query {
        /// How far the reader's clock is ahead of UTC, which decides where a day begins.
        #[serde(default)]
        minutes_east: i32,
    }
    let Query { minutes_east } = call.query()?;
    let filter = Filter { mission: call.param("mission"), since: None };
    let found = spending::Spending::of(&call.store.state, &Prices::load(call.env()), filter)?;
    let part = |slug: &String, sum: &Sum| (slug.clone(), Cost::from(&sum.spend));
    let parts = match filter.mission {
        Some(_) => found.by_assignment.iter().map(|((_, slug), sum)| part(slug, sum)).collect(),
        None => found.by_mission.iter().map(|(slug, sum)| part(slug, sum)).collect(),
    };
    let days = found.by_day(DAYS, Timestamp::now(), minutes_east).into_iter();
    let days = days.map(|(date, sum)| Day { date: date.to_string(), cost: Cost::from(&sum.spend) });
    ok(&Spending {
        total: Cost::from(&found.total.spend),
        parts,
        days: days.collect(),
        unpriced: found.total.spend.unpriced.into_iter().collect(),
    })
}
