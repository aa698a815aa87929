//! Telling, from a host's complaint, the failures that are not the work's.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The host cannot use its account, which no waiting mends.
    Account,
    /// A rate limit or a spent quota, with the time to its reset if the host names that.
    RateLimit(Option<Duration>),
}

const OF_ACCOUNT: &str = "not logged in|/login|log in again|sign in again|api key|api-key|authenticat|unauthorized|\
    status 401|error: 401|credit balance|insufficient_quota|model not found|modelnotfound|issue with the selected model";
const OF_RATE: &str = "rate limit|rate_limit|rate-limit|too many requests|429|usage limit|hit your limit|\
    limit reached|quota|overloaded";

impl Trouble {
    pub fn in_complaint(complaint: &str) -> Option<Self> {
        let text = complaint.to_lowercase();
        let is_said = |phrase: &str| {
            let is_apart = |at: usize| {
                !text[..at].ends_with(char::is_numeric)
                    && !text[at + phrase.len()..].starts_with(char::is_numeric)
            };
            text.match_indices(phrase).any(|(at, _)| is_apart(at))
        };
        if OF_RATE.split('|').any(is_said) && !is_said("insufficient_quota") {
            return Some(Self::RateLimit(wait_in(&text)));
        }
        OF_ACCOUNT.split('|').any(is_said).then_some(Self::Account)
    }
}

/// Reads a wait such as that of "try again in 1 hour 5 minutes" or "retry after 2.5s".
fn wait_in(text: &str) -> Option<Duration> {
    let mut rest = ["again in ", "retry in ", "retry after ", "resets in "]
        .iter()
        .find_map(|lead| Some(text.split_once(lead)?.1))?;
    let mut seconds = None;
    loop {
        let (number, after) = rest.split_at(
            rest.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(rest.len()),
        );
        let Ok(amount) = number.parse::<f64>() else { break };
        let unit = after.trim_start();
        let size = [("ms", 0.001), ("d", 86_400.0), ("h", 3600.0), ("m", 60.0)]
            .into_iter()
            .find(|(name, _)| unit.starts_with(name));
        *seconds.get_or_insert(0.0) += amount * size.map_or(1.0, |(_, size)| size);
        rest = unit.trim_start_matches(char::is_alphabetic).trim_start_matches([' ', ',']);
    }
    Duration::try_from_secs_f64(seconds?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_says_whose_failure_it_is() {
        let limit = |seconds| Some(Trouble::RateLimit(Some(Duration::from_secs_f64(seconds))));
        for (complaint, expected) in [
            ("Not logged in · Please run /login", Some(Trouble::Account)),
            ("unexpected status 401 Unauthorized", Some(Trouble::Account)),
            ("exceeded retry limit, last status: 429", Some(Trouble::RateLimit(None))),
            ("Rate limit reached. Please try again in 2.5s.", limit(2.5)),
            ("You've hit your usage limit. Try again in 1 hour 5 minutes.", limit(3900.0)),
            ("prompt is too long: 214290 tokens", None),
        ] {
            assert_eq!(Trouble::in_complaint(complaint), expected, "{complaint}");
        }
    }
}
