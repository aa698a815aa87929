//! What some use has cost, and how an amount is shown.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::policy::automation::Limit;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub tokens: u64,
    /// The cost of the tokens that have a price.
    pub dollars: f64,
    /// The models whose tokens have none.
    pub unpriced: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Near,
    Over,
}

impl Spend {
    /// Returns the cost, unless nothing in it has a price.
    pub fn known_dollars(&self) -> Option<f64> {
        (self.unpriced.is_empty() || self.dollars > 0.0).then_some(self.dollars)
    }

    /// Says whether it has reached `limit`, or `percent` of it.
    #[expect(clippy::cast_precision_loss, reason = "no count of tokens comes near 2^53")]
    pub fn stage(&self, limit: Limit, percent: u64) -> Option<Stage> {
        let (used, limit) = match limit {
            Limit::Tokens(tokens) => (self.tokens as f64, tokens as f64),
            Limit::Dollars(dollars) => (self.dollars, dollars),
        };
        if used >= limit {
            return Some(Stage::Over);
        }
        (used * 100.0 >= limit * percent as f64).then_some(Stage::Near)
    }
}

impl AddAssign<&Self> for Spend {
    fn add_assign(&mut self, more: &Self) {
        self.tokens = self.tokens.saturating_add(more.tokens);
        self.dollars += more.dollars;
        self.unpriced.extend(more.unpriced.iter().cloned());
    }
}

/// Gives the cost, as `$1.23`, `unknown` or `$1.23 + unknown`.
impl fmt::Display for Spend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.known_dollars().map(dollars) {
            Some(cost) if self.unpriced.is_empty() => out.pad(&cost),
            Some(cost) => out.pad(&format!("{cost} + unknown")),
            None => out.pad("unknown"),
        }
    }
}

/// Words an amount in whole cents. What would round to nothing is not shown as free.
pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 { "<$0.01".to_owned() } else { format!("${amount:.2}") }
}
