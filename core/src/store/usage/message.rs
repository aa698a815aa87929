//! The use of one message, from a host that reports it to the hook and keeps no transcript.

use serde::Deserialize;

use super::Tokens;
use super::ledger::Item;
use crate::sys::time::Timestamp;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub(super) id: String,
    model: Option<String>,
    input: Option<u64>,
    output: Option<u64>,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    cost: Option<f64>,
}

impl Message {
    pub(super) fn item(&self) -> Item {
        let tokens = Tokens {
            input: self.input.unwrap_or(0),
            output: self.output.unwrap_or(0),
            cache_read: self.cache_read.unwrap_or(0),
            cache_write: self.cache_write.unwrap_or(0),
        };
        let item = Item::new(Timestamp::now(), self.model.as_deref(), tokens).in_request(tokens);
        // OpenCode reports a cost of 0 for a model whose price it does not have.
        Item { dollars: self.cost.filter(|cost| *cost > 0.0), ..item }
    }
}
