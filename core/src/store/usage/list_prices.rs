//! List prices, in dollars for a million tokens.
//!
//! They come from `model_prices_and_context_window.json` in `LiteLLM` 1.115.1. Where that has no
//! entry, they are what Claude Code 2.1.358 charges in its own sums, which `tests/hosts` compares.

use crate::policy::prices::{Price, Rates};

/// The day on which the prices were read from their sources.
pub const DATE: &str = "2027-01-02";

/// The words that Claude Code takes for a model, each of which it turns into one that is listed.
pub const ALIASES: [&str; 7] = ["best", "default", "fable", "haiku", "opus", "opusplan", "sonnet"];

pub struct Listed {
    pub model: &'static str,
    pub price: Price,
    /// How many times as much the model costs in its fast mode.
    pub fast_factor: Option<f64>,
}

const fn rates([input, output, cache_read, cache_write, cache_write_1h]: [f64; 5]) -> Rates {
    Rates { input, output, cache_read, cache_write, cache_write_1h }
}

const fn listed(model: &'static str, usual: [f64; 5]) -> Listed {
    Listed { model, price: Price { usual: rates(usual), long: None }, fast_factor: None }
}

impl Listed {
    const fn above(mut self, prompt_tokens: u64, long: [f64; 5]) -> Self {
        self.price.long = Some((prompt_tokens, rates(long)));
        self
    }

    const fn fast(mut self, factor: f64) -> Self {
        self.fast_factor = Some(factor);
        self
    }
}

/// The rates are for input, output, cache reads, and writes to the 5-minute and 1-hour caches.
#[rustfmt::skip]
pub static TABLE: &[Listed] = &[
    listed("claude-fable-5", [10.0, 50.0, 1.0, 12.5, 20.0]),
    listed("claude-fable-5-1", [10.0, 50.0, 0.25, 12.5, 20.0]),
    listed("claude-fable-5-2", [8.0, 40.0, 0.2, 10.0, 16.0]).fast(2.0),
    listed("claude-haiku-4-5", [1.0, 5.0, 0.1, 1.25, 2.0]),
    listed("claude-haiku-5-5", [0.1, 0.5, 0.01, 0.125, 0.2]).above(100_000, [0.5, 2.5, 0.05, 0.625, 1.0]),
    listed("claude-mythos-5", [10.0, 50.0, 1.0, 12.5, 20.0]),
    listed("claude-mythos-5-1", [10.0, 50.0, 0.25, 12.5, 20.0]),
    listed("claude-mythos-5-2", [8.0, 40.0, 0.2, 10.0, 16.0]).fast(2.0),
    listed("claude-opus-4-5", [5.0, 25.0, 0.5, 6.25, 10.0]),
    listed("claude-opus-4-6", [5.0, 25.0, 0.5, 6.25, 10.0]),
    listed("claude-opus-4-7", [5.0, 25.0, 0.5, 6.25, 10.0]),
    listed("claude-opus-4-8", [5.0, 25.0, 0.5, 6.25, 10.0]).fast(2.0),
    listed("claude-opus-5", [5.0, 25.0, 0.5, 6.25, 10.0]).fast(2.0),
    listed("claude-opus-5-5", [4.0, 20.0, 0.2, 5.0, 8.0]).fast(2.0),
    listed("claude-opus-5-6", [4.0, 20.0, 0.2, 5.0, 8.0]).fast(2.0),
    listed("claude-sonnet-4-5", [3.0, 15.0, 0.3, 3.75, 6.0]),
    listed("claude-sonnet-4-6", [3.0, 15.0, 0.3, 3.75, 6.0]),
    listed("claude-sonnet-5", [2.0, 10.0, 0.2, 2.5, 4.0]),
    listed("claude-sonnet-5-5", [2.0, 10.0, 0.1, 2.5, 4.0]),
    listed("claude-sonnet-5-6", [2.0, 10.0, 0.1, 2.5, 4.0]),
    listed("gpt-5", [1.25, 10.0, 0.125, 1.25, 1.25]).fast(2.0),
    listed("gpt-5-codex", [1.25, 10.0, 0.125, 1.25, 1.25]),
    listed("gpt-5-mini", [0.25, 2.0, 0.025, 0.25, 0.25]).fast(1.8),
    listed("gpt-5-nano", [0.05, 0.4, 0.005, 0.05, 0.05]),
    listed("gpt-5-pro", [15.0, 120.0, 15.0, 15.0, 15.0]),
    listed("gpt-5.1", [1.25, 10.0, 0.125, 1.25, 1.25]).fast(2.0),
    listed("gpt-5.1-codex", [1.25, 10.0, 0.125, 1.25, 1.25]),
    listed("gpt-5.1-codex-max", [1.25, 10.0, 0.125, 1.25, 1.25]),
    listed("gpt-5.1-codex-mini", [0.25, 2.0, 0.025, 0.25, 0.25]),
    listed("gpt-5.2", [1.75, 14.0, 0.175, 1.75, 1.75]).fast(2.0),
    listed("gpt-5.2-codex", [1.75, 14.0, 0.175, 1.75, 1.75]),
    listed("gpt-5.2-pro", [21.0, 168.0, 21.0, 21.0, 21.0]),
    listed("gpt-5.3-codex", [1.75, 14.0, 0.175, 1.75, 1.75]).fast(2.0),
    listed("gpt-5.4", [2.5, 15.0, 0.25, 2.5, 2.5]).above(272_000, [5.0, 22.5, 0.5, 5.0, 5.0]).fast(2.0),
    listed("gpt-5.4-mini", [0.75, 4.5, 0.075, 0.75, 0.75]).fast(2.0),
    listed("gpt-5.4-nano", [0.2, 1.25, 0.02, 0.2, 0.2]),
    listed("gpt-5.4-pro", [30.0, 180.0, 30.0, 30.0, 30.0]).above(272_000, [60.0, 270.0, 60.0, 60.0, 60.0]),
    listed("gpt-5.5", [5.0, 30.0, 0.5, 5.0, 5.0]).above(272_000, [10.0, 45.0, 1.0, 10.0, 10.0]).fast(2.5),
    listed("gpt-5.5-pro", [30.0, 180.0, 30.0, 30.0, 30.0]).above(272_000, [60.0, 270.0, 60.0, 60.0, 60.0]),
    listed("gpt-5.6", [5.0, 30.0, 0.5, 6.25, 6.25]).above(272_000, [10.0, 45.0, 1.0, 12.5, 12.5]).fast(2.0),
    listed("gpt-5.6-luna", [0.2, 1.2, 0.02, 0.25, 0.25]).above(272_000, [0.4, 1.8, 0.04, 0.5, 0.5]).fast(2.0),
    listed("gpt-5.6-sol", [5.0, 30.0, 0.5, 6.25, 6.25]).above(272_000, [10.0, 45.0, 1.0, 12.5, 12.5]).fast(2.0),
    listed("gpt-5.6-terra", [2.0, 12.0, 0.2, 2.5, 2.5]).above(272_000, [4.0, 18.0, 0.4, 5.0, 5.0]).fast(2.0),
    listed("gpt-6-astra", [10.0, 50.0, 1.0, 12.5, 12.5]).above(272_000, [20.0, 75.0, 2.0, 25.0, 25.0]).fast(2.0),
    listed("gpt-6-luna", [0.1, 0.5, 0.01, 0.125, 0.125]).above(272_000, [0.2, 0.75, 0.02, 0.25, 0.25]).fast(2.0),
    listed("gpt-6-sol", [2.0, 10.0, 0.2, 2.5, 2.5]).above(272_000, [4.0, 15.0, 0.4, 5.0, 5.0]).fast(2.0),
    listed("gpt-6.1-sol", [2.0, 10.0, 0.1, 2.5, 2.5]).above(272_000, [4.0, 15.0, 0.2, 5.0, 5.0]).fast(2.0),
    listed("gpt-6.1-terra", [1.0, 5.0, 0.05, 1.25, 1.25]).above(272_000, [2.0, 7.5, 0.1, 2.5, 2.5]).fast(2.0),
    listed("gpt-6.2-astra", [8.0, 40.0, 0.4, 10.0, 10.0]).above(272_000, [16.0, 60.0, 0.8, 20.0, 20.0]).fast(2.0),
    listed("gpt-6.2-sol", [2.0, 10.0, 0.1, 2.5, 2.5]).above(272_000, [4.0, 15.0, 0.2, 5.0, 5.0]).fast(2.0),
    listed("gpt-6.3-astra", [8.0, 40.0, 0.4, 10.0, 10.0]).above(272_000, [16.0, 60.0, 0.8, 20.0, 20.0]).fast(2.0),
    listed("gpt-daybreak-blue-latest", [5.0, 30.0, 0.5, 6.25, 6.25]).above(272_000, [10.0, 45.0, 1.0, 12.5, 12.5]),
    listed("gpt-daybreak-red-latest", [12.5, 75.0, 1.25, 15.625, 15.625]).above(272_000, [25.0, 112.5, 2.5, 31.25, 31.25]),
];
