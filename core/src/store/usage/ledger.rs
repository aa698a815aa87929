//! A session's use, itemised finely enough to be priced later.

use serde::{Deserialize, Serialize};

use super::Tokens;
use super::prices::UNRECORDED_MODEL;
use crate::policy::prices::LONG_PROMPTS;
use crate::sys::time::Timestamp;

const SECONDS_IN_AN_HOUR: i64 = 3600;

/// Tokens that one model used for one assignment, at one set of rates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    /// When they were used. A ledger keeps only the hour.
    pub at: Timestamp,
    pub model: String,
    /// The `mission/slug` of the claim that they count for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignment: Option<String>,
    /// The largest of [`LONG_PROMPTS`] that each request's prompt exceeded, or 0.
    pub prompt_above: u64,
    pub tokens: Tokens,
    /// How many of the cache writes went to the cache that lasts an hour.
    pub cache_write_1h: u64,
    /// The host's own figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dollars: Option<f64>,
}

impl Item {
    pub(super) fn new(at: Timestamp, model: Option<&str>, tokens: Tokens) -> Self {
        let model = model.filter(|name| !name.is_empty()).unwrap_or(UNRECORDED_MODEL).to_owned();
        Self { at, model, tokens, ..Self::default() }
    }

    /// Notes the size of the prompt, given all the tokens of the request.
    pub(super) fn in_request(self, request: Tokens) -> Self {
        let prompt = request.total().saturating_sub(request.output);
        let exceeded = LONG_PROMPTS.into_iter().rfind(|size| prompt > *size);
        Self { prompt_above: exceeded.unwrap_or(0), ..self }
    }

    /// Shares the item evenly among `claims`. The first ones get the remainder.
    #[expect(clippy::cast_precision_loss, reason = "a call is bound by a few claims")]
    pub(super) fn shared_among(self, claims: &[String]) -> Vec<Self> {
        if claims.is_empty() {
            return vec![self];
        }
        let count = claims.len() as u64;
        let share_for = |(index, claim): (u64, &String)| {
            let share = |all: u64| all / count + u64::from(index < all % count);
            Self {
                assignment: Some(claim.clone()),
                tokens: self.tokens.with(self.tokens, |all, _| share(all)),
                cache_write_1h: share(self.cache_write_1h),
                dollars: self.dollars.map(|all| all / count as f64),
                ..self.clone()
            }
        };
        (0..).zip(claims).map(share_for).filter(|share| share.tokens.total() > 0).collect()
    }

    fn kind(&self) -> impl PartialEq {
        (self.at, &self.model, &self.assignment, self.prompt_above, self.dollars.is_some())
    }
}

pub fn start_of_hour(time: Timestamp) -> Timestamp {
    let second = time.as_second();
    Timestamp::from_second(second - second.rem_euclid(SECONDS_IN_AN_HOUR)).unwrap_or(time)
}

/// Adds `new` to the item of its kind and hour, so that a ledger does not grow with each message.
pub(super) fn enter(ledger: &mut Vec<Item>, mut new: Item) {
    new.at = start_of_hour(new.at);
    let Some(known) = ledger.iter_mut().rfind(|known| known.kind() == new.kind()) else {
        return ledger.push(new);
    };
    known.tokens += new.tokens;
    known.cache_write_1h = known.cache_write_1h.saturating_add(new.cache_write_1h);
    known.dollars = known.dollars.zip(new.dollars).map(|(old, more)| old + more);
}
