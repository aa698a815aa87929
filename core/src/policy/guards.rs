//! The guards by name, and what can be set for each.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer, Serialize};

use super::Globs;
use super::file::{Unit, amount};
use crate::model::verdict::Verdict;

/// Declared from mildest to strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Ask,
    Deny,
}

impl Level {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Off => Verdict::Pass,
            Self::Warn => Verdict::Warn,
            Self::Ask => Verdict::Ask,
            Self::Deny => Verdict::Deny,
        }
    }

    pub fn id(self) -> &'static str {
        if self == Self::Off { "off" } else { self.verdict().id() }
    }
}

macro_rules! guards {
    ($($name:ident $id:literal $level:ident [$($option:literal)*] $finds:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        pub enum Guard {
            $(#[doc = $finds] #[serde(rename = $id)] $name,)*
        }

        impl Guard {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$name => $id,)* }
            }

            pub fn default_level(self) -> Level {
                match self { $(Self::$name => Level::$level,)* }
            }

            pub fn options(self) -> &'static [&'static str] {
                match self { $(Self::$name => &[$($option),*],)* }
            }

            pub fn finds(self) -> &'static str {
                match self { $(Self::$name => $finds,)* }
            }
        }
    };
}

guards! {
    DangerousCommands "dangerous-commands" Deny [] "Commands that would destroy the home, the store or a disk",
    Boundaries "boundaries" Deny [] "Writes outside the claim's boundary",
    Fence "fence" Deny ["writable"] "Writes outside the boundary by any program, which the kernel stops on Linux",
    Records "records" Deny [] "Changes to past log entries, the status or the assignee",
    Overlap "overlap" Warn ["exclude"] "Changes to a file that other open work has changed",
    Checkpoint "checkpoint" Warn ["calls" "bytes"] "Long stretches of work with no update to the records",
    Secrets "secrets" Deny ["exclude"] "Credentials on their way into git or the store",
    UnsafeEval "unsafe-eval" Warn ["exclude"] "Evaluating, shelling out or unpickling a value that is not a literal",
    Dependencies "dependencies" Warn ["exclude"] "Loose versions among pinned ones, and new sources",
    UnpinnedActions "unpinned-actions" Warn ["exclude"] "Third-party GitHub Actions not pinned to a commit",
    LicenseHeader "license-header" Off ["exclude" "identifier"] "Missing, malformed or removed SPDX headers",
    Attribution "attribution" Off [] "Credit to an agent in commits, tags, branches and pull requests",
    QuestionOptions "question-options" Off [] "Misuse of (Recommended) in questions to the user",
    PlanLocation "plan-location" Off ["exclude" "folder"] "Plans written outside the plans folder",
    RuleBudget "rule-budget" Off ["exclude" "tokens"] "Always-loaded rule files over their token budget",
    Rules "rules" Deny ["exclude"] "Whatever your own rules match, each at its own level",
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, remote = "Self")]
#[schemars(transform = or_level_alone)]
pub struct Setting {
    /// Left out, a guard that is off by default warns.
    level: Option<Level>,
    /// Files that this guard passes over.
    #[serde(alias = "exceptions")]
    pub exclude: Globs,
    /// fence: further places where programs may write.
    pub writable: Vec<PathBuf>,
    /// license-header: the SPDX expression, such as `MIT OR Apache-2.0`.
    pub identifier: Option<String>,
    /// plan-location: where plans belong, relative to the project.
    pub folder: Option<String>,
    /// rule-budget: the most tokens for one file.
    #[serde(deserialize_with = "count")]
    pub tokens: Option<u64>,
    /// checkpoint: tool calls between reminders.
    #[serde(deserialize_with = "count")]
    pub calls: Option<u64>,
    /// checkpoint: bytes of tool output between reminders.
    #[serde(deserialize_with = "size")]
    #[schemars(extend("type" = ["integer", "string"]))]
    pub bytes: Option<u64>,
}

fn or_level_alone(schema: &mut schemars::Schema) {
    *schema = schemars::json_schema!({"anyOf": [{"$ref": "#/definitions/Level"}, schema]});
}

fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    serde_yaml::Value::deserialize(deserializer).map(|value| threshold(value, Unit::Things))
}

fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    serde_yaml::Value::deserialize(deserializer).map(|value| threshold(value, Unit::Bytes))
}

/// A value that makes no sense falls back to the default, so that a slip never silences the guard.
fn threshold(value: serde_yaml::Value, unit: Unit) -> Option<u64> {
    match value {
        serde_yaml::Value::Number(number) => amount(&number.to_string(), unit).ok(),
        serde_yaml::Value::String(text) => amount(&text, unit).ok(),
        _ => None,
    }
}

impl Setting {
    /// Returns the level that this setting asks for. `below` is the one that would apply without
    /// it.
    pub(super) fn level_for(&self, below: Level) -> Level {
        self.level.unwrap_or(below.max(Level::Warn))
    }

    pub(super) fn options(&self) -> impl Iterator<Item = &'static str> {
        let given = [
            ("exclude", !self.exclude.is_empty()),
            ("writable", !self.writable.is_empty()),
            ("identifier", self.identifier.is_some()),
            ("folder", self.folder.is_some()),
            ("tokens", self.tokens.is_some()),
            ("calls", self.calls.is_some()),
            ("bytes", self.bytes.is_some()),
        ];
        given.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }

    pub(super) fn has_options(&self) -> bool {
        self.options().next().is_some()
    }
}

impl<'de> Deserialize<'de> for Setting {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Setting;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("off, warn, ask, deny, or a map with `level`")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Setting, E> {
                let level = Level::deserialize(StrDeserializer::new(&text.to_lowercase()))?;
                Ok(Setting { level: Some(level), ..Setting::default() })
            }

            /// Tools that speak YAML 1.1 rewrite `off` as `false`.
            fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<Setting, E> {
                if is_on { Ok(Setting::default()) } else { self.visit_str("off") }
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Setting, A::Error> {
                Setting::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
