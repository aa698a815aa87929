//! The sum of a session's tokens and cost that Claude Code writes when it exits.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Tokens;
use super::ledger::Item;
use super::prices::{FAST, Prices, plain_name};
use crate::sys::time::Timestamp;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HostSum(pub BTreeMap<String, ModelSum>);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ModelSum {
    pub tokens: Tokens,
    pub dollars: Option<f64>,
}

/// The sum does not tell a model's modes apart, and may spell its name in another way.
fn is_of(item: &Item, model: &str) -> bool {
    plain_name(item.model.trim_end_matches(FAST)) == plain_name(model)
}

impl HostSum {
    pub fn tokens(&self) -> Tokens {
        self.0.values().map(|sum| sum.tokens).sum()
    }

    /// Returns the use that no message accounts for. Some requests, such as for a summary, leave no
    /// message and show only in this sum.
    pub fn unlisted(&self, ledger: &[Item], at: Timestamp) -> Vec<Item> {
        // The whole sets the limit, so that a model under two names does not count twice.
        let mut left = self.tokens().less(ledger.iter().map(|item| item.tokens).sum());
        let mut unlisted = Vec::new();
        for (model, sum) in &self.0 {
            let listed = ledger.iter().filter(|item| is_of(item, model)).map(|item| item.tokens);
            let missing = sum.tokens.less(listed.sum()).with(left, u64::min);
            left = left.less(missing);
            if missing.total() > 0 {
                let name = model.split('[').next();
                unlisted.push(Item::new(at, name, missing));
            }
        }
        unlisted
    }

    /// Gives the host's figure to the items of each model whose tokens are just those of the sum.
    /// What an earlier sum priced stays as it is, and the rest is shared out by list price.
    #[expect(clippy::cast_precision_loss, reason = "no count of tokens comes near 2^53")]
    pub fn price(&self, ledger: &mut [Item]) {
        let list = Prices::default();
        for (model, sum) in &self.0 {
            let mut items: Vec<_> = ledger.iter_mut().filter(|item| is_of(item, model)).collect();
            let is_whole = items.iter().map(|item| item.tokens).sum::<Tokens>() == sum.tokens;
            let Some(dollars) = sum.dollars.filter(|_| is_whole) else { continue };
            let left = dollars - items.iter().filter_map(|item| item.dollars).sum::<f64>();
            items.retain(|item| item.dollars.is_none() && left > 0.0);
            let at_list_price: Option<Vec<_>> = items.iter().map(|item| list.cost(item)).collect();
            let weights = at_list_price
                .unwrap_or_else(|| items.iter().map(|item| item.tokens.total() as f64).collect());
            let whole: f64 = weights.iter().sum();
            for (item, weight) in items.into_iter().zip(weights) {
                item.dollars = Some(left * weight / whole);
            }
        }
    }
}
