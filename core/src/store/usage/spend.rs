//! What some use has cost, and how an amount is shown.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub tokens: u64,
    /// The cost of the tokens that have a price.
    pub dollars: f64,
    /// The models whose tokens have none.
    pub unpriced: BTreeSet<String>,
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
        match (self.unpriced.is_empty(), self.dollars > 0.0) {
            (true, _) => out.pad(&dollars(self.dollars)),
            (false, true) => out.pad(&format!("{} + unknown", dollars(self.dollars))),
            (false, false) => out.pad("unknown"),
        }
    }
}

/// Words an amount in whole cents. What would round to nothing is not shown as free.
pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 { "<$0.01".to_owned() } else { format!("${amount:.2}") }
}
