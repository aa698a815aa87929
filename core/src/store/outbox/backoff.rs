//! When a webhook that has failed may be tried again.

use jiff::fmt::rfc2822::DateTimeParser;

use crate::sys::time::{SignedDuration, Timestamp};

/// An event is given up when it is this old.
pub const RETRIED_FOR: SignedDuration = SignedDuration::from_hours(24);
const FIRST_PAUSE: SignedDuration = SignedDuration::from_millis(500);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(5);

/// One webhook's run of failures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backoff {
    pub failures: u32,
    /// Nothing is sent to the webhook before this time.
    pub rests_until: Timestamp,
}

impl Backoff {
    /// Counts one more failure, and lengthens the pause. `retry_after` is the server's header of
    /// that name, which is seconds or a date.
    pub fn after_failure(self, now: Timestamp, retry_after: Option<&str>) -> Self {
        let pause = FIRST_PAUSE.saturating_mul(4_i32.saturating_pow(self.failures));
        let asked = retry_after.map(str::trim).and_then(|header| match header.parse::<u32>() {
            Ok(seconds) => Some(SignedDuration::from_secs(seconds.into())),
            Err(_) => Some(DateTimeParser::new().parse_timestamp(header).ok()?.duration_since(now)),
        });
        let pause = pause.min(LONGEST_PAUSE).max(asked.unwrap_or_default()).min(RETRIED_FOR);
        Self { failures: self.failures + 1, rests_until: now + pause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause_in_seconds(failures: u32, retry_after: Option<&str>) -> f64 {
        let now: Timestamp = "2027-01-01T09:00:00Z".parse().unwrap();
        let backoff = Backoff { failures, rests_until: now }.after_failure(now, retry_after);
        backoff.rests_until.duration_since(now).as_secs_f64()
    }

    #[test]
    fn pauses_grow_to_a_limit() {
        let pauses = [0, 1, 2, 3, 4, 5, 99].map(|failures| pause_in_seconds(failures, None));
        assert_eq!(pauses.map(|it| it.to_string()), ["0.5", "2", "8", "32", "128", "300", "300"]);
    }

    #[test]
    fn the_server_may_ask_for_a_longer_pause() {
        for (header, seconds) in [
            ("10", "10"),
            ("Fri, 01 Jan 2027 09:20:00 GMT", "1200"),
            ("0", "0.5"),
            ("soon", "0.5"),
            ("999999999", "86400"),
        ] {
            assert_eq!(pause_in_seconds(0, Some(header)).to_string(), seconds, "{header}");
        }
    }
}
