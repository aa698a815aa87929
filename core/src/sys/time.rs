//! The store's timestamps: UTC, in whole seconds.

use jiff::civil::DateTime;
use jiff::tz::Offset;
pub use jiff::{SignedDuration, Timestamp};

pub fn now() -> Timestamp {
    whole_seconds(Timestamp::now())
}

pub fn whole_seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// Reads RFC 3339, or a date with or without a time, which is then taken as UTC.
pub fn parse(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

pub fn since(time: Timestamp) -> SignedDuration {
    Timestamp::now().duration_since(time)
}

/// Returns when a file last changed.
pub fn modified(path: &std::path::Path) -> Option<Timestamp> {
    std::fs::metadata(path).ok()?.modified().ok()?.try_into().ok()
}

/// Words a rough age for people, such as `5 min ago`.
pub fn ago(time: Timestamp) -> String {
    match since(time).as_mins() {
        ..1 => "just now".to_owned(),
        minutes @ 1..120 => format!("{minutes} min ago"),
        minutes @ 120..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
