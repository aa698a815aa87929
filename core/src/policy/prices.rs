//! What a model costs, and amounts of money as people write them.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::automation::Amount;
use super::file::{Unit, amount, checked, parsed};

/// The sizes of prompt above which a model may cost more. Use is recorded by these bands, so that
/// it can be priced later.
pub const LONG_PROMPTS: [u64; 5] = [100_000, 128_000, 200_000, 256_000, 272_000];

/// Dollars for a million tokens of each kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub cache_write_1h: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(with = "WrittenPrice")]
pub struct Price {
    pub usual: Rates,
    /// A size of prompt, and the rates for the whole of a request whose prompt is longer.
    pub long: Option<(u64, Rates)>,
}

/// Dollars for a million tokens.
#[derive(Clone, Copy, JsonSchema)]
#[schemars(extend("type" = ["number", "string"]))]
struct Rate(f64);

impl<'de> Deserialize<'de> for Rate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer, |text| {
            money(text).map(Self).ok_or_else(|| format!("`{text}` is not a price, such as 0.25"))
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Price")]
struct WrittenPrice {
    input: Rate,
    output: Rate,
    /// As `input`, if left out.
    cache_read: Option<Rate>,
    /// As `input`, if left out.
    cache_write: Option<Rate>,
    /// For the cache that lasts an hour; as `cache-write`, if left out.
    cache_write_1h: Option<Rate>,
    /// The prices of a request with a long prompt.
    long: Option<Box<WrittenPrice>>,
    /// Within `long`, the size that a prompt must exceed: 100k, 128k, 200k, 256k or 272k.
    above: Option<Amount>,
}

impl WrittenPrice {
    fn rates(&self) -> Rates {
        let cache_write = self.cache_write.unwrap_or(self.input);
        Rates {
            input: self.input.0,
            output: self.output.0,
            cache_read: self.cache_read.unwrap_or(self.input).0,
            cache_write: cache_write.0,
            cache_write_1h: self.cache_write_1h.unwrap_or(cache_write).0,
        }
    }
}

impl TryFrom<WrittenPrice> for Price {
    type Error = String;

    fn try_from(written: WrittenPrice) -> Result<Self, String> {
        if written.above.is_some() {
            return Err("`above` belongs within `long`".into());
        }
        let long = written.long.as_ref().map(|long| match long.above {
            _ if long.long.is_some() => Err("a price has only one `long`"),
            Some(Amount(size)) if LONG_PROMPTS.contains(&size) => Ok((size, long.rates())),
            _ => Err("`long` needs an `above` of 100k, 128k, 200k, 256k or 272k"),
        });
        Ok(Self { usual: written.rates(), long: long.transpose()? })
    }
}

impl<'de> Deserialize<'de> for Price {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked::<WrittenPrice, _, _>(deserializer, None)
    }
}

fn money(text: &str) -> Option<f64> {
    let digits = text.trim().strip_prefix('$').unwrap_or(text.trim());
    // In `1,50` the comma may be a decimal point, so it is taken only between thousands.
    let mut groups = digits.split('.').next()?.split(',').skip(1);
    let is_plain = groups.all(|group| group.len() == 3)
        && digits.chars().all(|letter| letter.is_ascii_digit() || ".,".contains(letter));
    digits.replace(',', "").parse().ok().filter(|amount: &f64| is_plain && amount.is_finite())
}

/// Reads a limit on cost, such as `20`, `$20` or `0.50`.
pub fn parse_dollars(text: &str) -> Result<f64, String> {
    money(text).filter(|amount| *amount > 0.0).ok_or_else(|| {
        format!("`{text}` is not an amount of dollars above zero, such as 20 or 0.50")
    })
}

/// Reads a limit on tokens, such as `2M`.
pub fn parse_tokens(text: &str) -> Result<u64, String> {
    amount(text, Unit::Things)
}
