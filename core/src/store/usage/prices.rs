//! Turning tokens into dollars.

use std::collections::BTreeMap;

use super::ledger::Item;
use super::list_prices::{ALIASES, TABLE};
use super::spend::Spend;
use crate::policy::prices::Price;
use crate::policy::{Layer, Policy};
use crate::sys::env::Env;

/// Follows a model's name where it ran in its fast mode, which costs more.
pub const FAST: &str = "-fast";
/// Stands for the model of tokens that were counted without one.
pub const UNRECORDED_MODEL: &str = "(not recorded)";

/// The list prices, and the user's own. The default has none of the user's.
#[derive(Clone, Debug, Default)]
pub struct Prices {
    own: BTreeMap<String, Price>,
}

impl Prices {
    pub fn load(env: &Env) -> Self {
        Self::of_user(&Policy::user_layer(env))
    }

    pub fn of_user(layer: &Layer) -> Self {
        let own = layer.settings.prices.iter().map(|(model, price)| (model.to_lowercase(), *price));
        Self { own: own.collect() }
    }

    /// Says whether `model` has a price. It may be an alias, as given to a host's `--model`.
    pub fn knows(&self, model: &str) -> bool {
        ALIASES.contains(&plain_name(model).as_str())
            || self.own_price(model).is_some()
            || list_price(model).is_some()
    }

    fn own_price(&self, model: &str) -> Option<&Price> {
        if self.own.is_empty() {
            return None;
        }
        let model = model.to_lowercase();
        let without_provider = model.split_once('/').map_or(model.as_str(), |(_, rest)| rest);
        [&model, without_provider, &plain_name(&model)].iter().find_map(|name| self.own.get(*name))
    }

    /// The user's price comes first, since a host's figure is only the list price that it knows.
    pub(super) fn cost(&self, item: &Item) -> Option<f64> {
        let own = self.own_price(&item.model).map(|price| charge(price, item));
        own.or(item.dollars)
            .or_else(|| list_price(&item.model).map(|(price, factor)| factor * charge(price, item)))
    }

    pub fn spend<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> Spend {
        let mut spend = Spend::default();
        for item in items {
            spend.tokens = spend.tokens.saturating_add(item.tokens.total());
            match self.cost(item) {
                Some(dollars) => spend.dollars += dollars,
                None => spend.unpriced.extend([item.model.clone()]),
            }
        }
        spend
    }
}

/// Finds a model's price in the table, and the factor for the mode in which it ran.
fn list_price(model: &str) -> Option<(&'static Price, f64)> {
    let usual = model.strip_suffix(FAST);
    let name = plain_name(usual.unwrap_or(model));
    let listed = TABLE.iter().find(|listed| listed.model == name)?;
    Some((&listed.price, if usual.is_some() { listed.fast_factor? } else { 1.0 }))
}

#[expect(clippy::cast_precision_loss, reason = "no count of tokens comes near 2^53")]
fn charge(price: &Price, item: &Item) -> f64 {
    let long = price.long.filter(|(size, _)| item.prompt_above >= *size);
    let rates = long.map_or(price.usual, |(_, rates)| rates);
    let parts = [
        (item.tokens.input, rates.input),
        (item.tokens.output, rates.output),
        (item.tokens.cache_read, rates.cache_read),
        (item.tokens.cache_write.saturating_sub(item.cache_write_1h), rates.cache_write),
        (item.cache_write_1h, rates.cache_write_1h),
    ];
    parts.iter().map(|(tokens, rate)| *tokens as f64 * rate).sum::<f64>() / 1e6
}

/// Takes from a model's name what providers and hosts add to it, as in
/// `us.anthropic.claude-haiku-4-5-20251001-v1:0`, `openai/gpt-5.5` or `opus[1m]`.
pub(super) fn plain_name(model: &str) -> String {
    let model = model.to_lowercase();
    let name = model.rsplit('/').next().unwrap_or_default();
    let name = name.rsplit("anthropic.").next().unwrap_or_default();
    let name = name.split(['[', '@', '#']).next().unwrap_or_default();
    let name = name.trim_end_matches("-v1:0").trim_end_matches("-v1");
    let without_date = |shape: &str| {
        let (start, end) = name.split_at_checked(name.len().checked_sub(shape.len())?)?;
        let digits_as_zeros = end.chars().map(|it| if it.is_ascii_digit() { '0' } else { it });
        digits_as_zeros.eq(shape.chars()).then_some(start)
    };
    let name = ["-00000000", "-0000-00-00"].into_iter().find_map(without_date).unwrap_or(name);
    if name.starts_with("claude") { name.replace('.', "-") } else { name.to_owned() }
}
