//! What has been spent: by assignment, mission, model, session and day.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo};

use crate::error::Result;
use crate::hosts::Host;
use crate::store::state::StateDir;
use crate::store::usage::{self, Item, Prices, Spend, Tokens};
use crate::sys::time::{self, Timestamp};

#[derive(Clone, Copy, Debug, Default)]
pub struct Filter<'a> {
    /// What was spent without a claim belongs to no mission.
    pub mission: Option<&'a str>,
    /// Use is kept by the hour, so this counts from the start of its hour.
    pub since: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum {
    pub tokens: Tokens,
    pub spend: Spend,
}

impl Sum {
    fn add(&mut self, more: &Self) {
        self.tokens += more.tokens;
        self.spend += &more.spend;
    }
}

#[derive(Debug)]
pub struct SessionSum {
    pub id: String,
    pub host: Option<Host>,
    pub sum: Sum,
}

#[derive(Debug, Default)]
pub struct Spending {
    pub total: Sum,
    /// The keys are a mission's slug and an assignment's.
    pub by_assignment: BTreeMap<(String, String), Sum>,
    pub by_mission: BTreeMap<String, Sum>,
    pub unclaimed: Sum,
    pub by_model: BTreeMap<String, Sum>,
    /// The session that was last active comes last.
    pub by_session: Vec<SessionSum>,
    by_hour: BTreeMap<Timestamp, Sum>,
}

impl Spending {
    pub fn of(state: &StateDir, prices: &Prices, filter: Filter) -> Result<Self> {
        let mut spending = Self::default();
        for used in usage::all(state)? {
            let mut session = Sum::default();
            for item in used.items.iter().filter(|item| filter.takes(item)) {
                let sum = Sum { tokens: item.tokens, spend: prices.spend([item]) };
                session.add(&sum);
                spending.add(item, &sum);
            }
            if session.tokens.total() > 0 {
                let (id, host) = (used.session_id, used.host);
                spending.by_session.push(SessionSum { id, host, sum: session });
            }
        }
        Ok(spending)
    }

    fn add(&mut self, item: &Item, sum: &Sum) {
        self.total.add(sum);
        self.by_model.entry(item.model.clone()).or_default().add(sum);
        self.by_hour.entry(item.at).or_default().add(sum);
        let Some((mission, slug)) = work_of(item) else { return self.unclaimed.add(sum) };
        self.by_mission.entry(mission.to_owned()).or_default().add(sum);
        self.by_assignment.entry((mission.to_owned(), slug.to_owned())).or_default().add(sum);
    }

    /// Lists the last `count` days up to `now`, idle ones included, for a reader whose clock is
    /// `minutes_east` of UTC.
    pub fn by_day(&self, count: usize, now: Timestamp, minutes_east: i32) -> Vec<(Date, Sum)> {
        let offset = Offset::from_seconds(minutes_east.saturating_mul(60)).unwrap_or(Offset::UTC);
        let day_of = |time| offset.to_datetime(time).date();
        let days = std::iter::successors(Some(day_of(now)), |day| day.yesterday().ok());
        let mut days: BTreeMap<_, _> = days.take(count).map(|day| (day, Sum::default())).collect();
        for (hour, sum) in &self.by_hour {
            if let Some(day) = days.get_mut(&day_of(*hour)) {
                day.add(sum);
            }
        }
        days.into_iter().collect()
    }
}

impl Filter<'_> {
    fn takes(&self, item: &Item) -> bool {
        self.since.is_none_or(|since| item.at >= usage::start_of_hour(since))
            && self.mission.is_none_or(|wanted| work_of(item).is_some_and(|it| it.0 == wanted))
    }
}

fn work_of(item: &Item) -> Option<(&str, &str)> {
    item.assignment.as_deref()?.split_once('/')
}

/// Reads the start of a period: a date, a time, or how long ago, as in `7d`.
pub fn parse_since(text: &str) -> Result<Timestamp, String> {
    let ago = || {
        let span = text.parse::<Span>().ok()?.abs();
        let length = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::now().checked_sub(length).ok()
    };
    time::parse(text).or_else(ago).ok_or_else(|| {
        format!("`{text}` is neither a date such as 2027-01-31 nor a time ago such as 12h or 7d")
    })
}
