//! The states and priorities of an assignment.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::format::names::same_word;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Pending,
    InProgress,
    Blocked,
    Review,
    Completed,
    Failed,
    Cancelled,
    /// A state from `statuses` in config.md, as it is written in the file.
    Custom(String),
}

impl Status {
    /// The states that every summary lists, whether or not any work is in them.
    pub const ALWAYS_LISTED: [Self; 6] = [
        Self::Pending,
        Self::InProgress,
        Self::Blocked,
        Self::Review,
        Self::Completed,
        Self::Failed,
    ];

    pub fn built_in() -> impl Iterator<Item = Self> {
        Self::ALWAYS_LISTED.into_iter().chain([Self::Cancelled])
    }

    /// `In Progress`, `in-progress` and `in_progress` are the same state.
    pub fn parse(text: &str) -> Self {
        let known = Self::built_in().find(|status| same_word(text, status.id()));
        known.unwrap_or_else(|| Self::Custom(text.trim().to_owned()))
    }

    pub fn id(&self) -> &str {
        match self {
            Self::Pending => "pending",
            Self::InProgress => "in_progress",
            Self::Blocked => "blocked",
            Self::Review => "review",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Custom(id) => id,
        }
    }

    /// Cancelled work counts toward none of its mission's totals.
    pub fn counts(&self) -> bool {
        *self != Self::Cancelled
    }

    pub fn is_finished(&self) -> bool {
        match self {
            Self::Completed | Self::Failed | Self::Cancelled => true,
            Self::Pending | Self::InProgress | Self::Blocked | Self::Review | Self::Custom(_) => {
                false
            }
        }
    }

    pub fn can_be_grabbed(&self) -> bool {
        match self {
            Self::Pending | Self::InProgress => true,
            Self::Blocked
            | Self::Review
            | Self::Completed
            | Self::Failed
            | Self::Cancelled
            | Self::Custom(_) => false,
        }
    }

    /// Whether config.md may say how work leaves this state. A store may have had a state
    /// `cancelled` of its own before there was a built-in one.
    pub fn has_custom_ways_out(&self) -> bool {
        matches!(self, Self::Custom(_) | Self::Cancelled)
    }

    /// Whether the work was given up, so that its code is not wanted.
    pub fn is_given_up(&self) -> bool {
        self.is_finished() && *self != Self::Completed
    }
}

/// The variants go from lowest to highest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    Low,
    #[default]
    Medium,
    High,
    Critical,
}

impl Priority {
    pub const CHOICES: &str = "low, medium, high or critical";

    pub fn parse(text: &str) -> Option<Self> {
        let all = [Self::Low, Self::Medium, Self::High, Self::Critical];
        all.into_iter().find(|priority| same_word(text, priority.id()))
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.id())
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.id())
    }
}
