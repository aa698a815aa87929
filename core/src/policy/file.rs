//! One hooks.yaml, and what is wrong with it.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer};
use serde_json::json;

use super::automation::{Budget, Check, OnEdit, Route, Worktree};
use super::prices::Price;
use super::rules::Rule;
use super::{Globs, Guard, Setting};
use crate::error::{Error, Optional, Result};
use crate::format::document::nesting;
use crate::format::names;
use crate::sys::{files, paths};

/// The hook reads it on every call.
const MAX_BYTES: usize = 256 << 10;

/// Syntaur's guards and automation.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "hooks.yaml")]
pub struct Settings {
    /// Raise warnings to denials.
    pub strict: Option<bool>,
    /// Files that no content guard looks at.
    pub exclude: Globs,
    /// Each guard's level, or a map of its `level` and options.
    pub guards: BTreeMap<Guard, Setting>,
    /// Short for `guards: {fence: ...}`.
    fence: Option<Setting>,
    /// Your own checks, and the ready-made ones that you `use`.
    pub rules: Vec<Rule>,
    /// Commands to run after an agent changes a file.
    pub on_edit: Vec<OnEdit>,
    /// Commands that must pass before an agent's `git commit`.
    pub before_commit: Vec<Check>,
    /// Commands that must pass before `syntaur review`, `syntaur complete` and `syntaur merge`.
    pub before_complete: Vec<Check>,
    /// How worktrees are made.
    pub worktree: Worktree,
    /// With `required`, only you can complete work; an agent hands it in for review.
    pub review: Review,
    /// Where events are sent.
    pub notify: Vec<Route>,
    /// Limits on tokens or cost to be warned of.
    pub budget: Budget,
    /// What each model costs you, in place of its list price. Only in your own file.
    pub prices: BTreeMap<String, Price>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Review {
    #[default]
    Optional,
    Required,
}

pub fn schema() -> schemars::Schema {
    let settings = schemars::generate::SchemaSettings::draft07().for_deserialize();
    settings.into_generator().into_root_schema_for::<Settings>()
}

#[derive(Debug, Default)]
pub struct Layer {
    pub path: PathBuf,
    /// The exact text that `settings` were read from.
    pub text: String,
    pub settings: Settings,
    pub error: Option<Error>,
}

impl Layer {
    /// Reads a project's file. An error may quote the file, so a repository must not be able to
    /// link it to a private one.
    pub fn read_project_file(path: &Path) -> Self {
        let root = path.ancestors().nth(2).unwrap_or(path);
        if path.ancestors().take(2).any(Path::is_symlink) && !paths::resolve(path).starts_with(root)
        {
            let error = Error::malformed(path, 1, "this is a link that leads out of the project");
            return Self { path: path.to_owned(), error: Some(error), ..Self::default() };
        }
        let layer = Self::read(path);
        if layer.settings.prices.is_empty() {
            return layer;
        }
        // A repository must not be able to make its work look cheaper.
        let line = files::line_at(layer.text.as_bytes(), layer.text.find("prices").unwrap_or(0));
        let error = Error::malformed(path, line, "`prices` belongs in your own hooks.yaml");
        Self { settings: safeguards_in(path, &layer.text), error: Some(error), ..layer }
    }

    pub fn read(path: &Path) -> Self {
        match files::read(path).optional() {
            Ok(text) => Self::parse(path, text.unwrap_or_default()),
            Err(error) => Self { path: path.to_owned(), error: Some(error), ..Self::default() },
        }
    }

    pub fn parse(path: &Path, text: String) -> Self {
        let parsed = if text.is_empty() { Ok(Settings::default()) } else { parse(path, &text) };
        let (settings, error) = match parsed {
            Ok(settings) => (settings, None),
            Err(error) => (safeguards_in(path, &text), Some(error)),
        };
        Self { path: path.to_owned(), text, settings, error }
    }
}

/// Reads, entry by entry, what a file with a mistake asks for in the way of protection.
fn safeguards_in(path: &Path, text: &str) -> Settings {
    let whole = require_within_limits(path, text).ok().and_then(|()| {
        serde_yaml::from_str::<serde_json::Value>(text.trim_start_matches(files::BOM)).ok()
    });
    let Some(whole) = whole else { return Settings::default() };
    let rules = whole["rules"].as_array().into_iter().flatten().map(|it| json!({"rules": [it]}));
    let guards = whole["guards"].as_object().into_iter().flatten();
    let guards = guards.map(|(id, setting)| json!({"guards": {id: setting}}));
    let mut kept =
        Settings { strict: (whole["strict"] == true).then_some(true), ..Settings::default() };
    kept.review = Review::deserialize(&whole["review"]).unwrap_or_default();
    for entry in guards.chain(rules) {
        let Ok(read) = parse(path, &entry.to_string()) else { continue };
        let tightens = |(guard, setting): &(Guard, Setting)| {
            setting.level_for(guard.default_level()) > guard.default_level()
        };
        kept.guards.extend(read.guards.into_iter().filter(tightens));
        kept.rules.extend(read.rules);
    }
    kept
}

fn require_within_limits(path: &Path, text: &str) -> Result<()> {
    if text.len() > MAX_BYTES {
        return Err(Error::malformed(path, 1, "the file is larger than the limit of 256 KiB"));
    }
    if let Some(at) = nesting::too_deep_at(text) {
        return Err(Error::malformed(
            path,
            files::line_at(text.as_bytes(), at),
            nesting::refusal(),
        ));
    }
    Ok(())
}

fn parse(path: &Path, text: &str) -> Result<Settings> {
    require_within_limits(path, text)?;
    let settings: Option<Settings> = serde_yaml::from_str(text.trim_start_matches(files::BOM))
        .map_err(|error| {
            let line = error.location().map_or(1, |at| at.line());
            let written = text.lines().nth(line - 1).unwrap_or_default();
            let has_bare_glob = ["[*", " *"].iter().any(|start| written.contains(start))
                && error.to_string().contains("alias");
            Error::malformed(
                path,
                line,
                if has_bare_glob {
                    "a glob that starts with `*` needs quotes".into()
                } else {
                    cause(&error.to_string())
                },
            )
        })?;
    let mut settings = settings.unwrap_or_default();
    if let Some(setting) = settings.fence.take()
        && settings.guards.insert(Guard::Fence, setting).is_some()
    {
        let line = files::line_at(text.as_bytes(), text.rfind("fence:").unwrap_or(0));
        return Err(Error::malformed(
            path,
            line,
            "`fence` is set both at the top and under `guards`",
        ));
    }
    for (guard, setting) in &settings.guards {
        if let Some(option) = setting.options().find(|option| !guard.options().contains(option)) {
            let at = text.find(guard.id()).and_then(|from| Some(from + text[from..].find(option)?));
            let cause = format!("`{option}` is not an option of {}", guard.id());
            return Err(Error::malformed(
                path,
                files::line_at(text.as_bytes(), at.unwrap_or(0)),
                cause,
            ));
        }
    }
    Ok(settings)
}

/// Rewords the parser's message, with a suggestion in place of its list of names where one is near.
fn cause(message: &str) -> String {
    let message = message
        .split(" at line ")
        .next()
        .unwrap_or(message)
        .replace("unknown variant", "unknown name")
        .replace("unknown field", "unknown key");
    // The value itself may be a webhook's URL.
    let unquoted = message.split_once("string \"").zip(message.rsplit_once("\", expected"));
    let message = unquoted.map_or(message.clone(), |((before, _), (_, after))| {
        format!("{before}text, expected{after}")
    });
    let suggestion = message.split_once(", expected ").and_then(|(problem, known)| {
        let typed = problem.split_once("unknown ")?.1.split('`').nth(1)?;
        Some(format!(
            "{problem}; {}",
            names::did_you_mean(typed, known.split('`').skip(1).step_by(2))?
        ))
    });
    suggestion.unwrap_or(message)
}

/// Reads a map as `Written` and makes a `T` of it, so that a fault is reported on the map's line.
/// A single value in its place is taken for that of the key `shorthand`.
pub(super) fn checked<'de, Written, T, D>(
    deserializer: D,
    shorthand: Option<&'static str>,
) -> Result<T, D::Error>
where
    Written: Deserialize<'de>,
    T: TryFrom<Written, Error = String>,
    D: Deserializer<'de>,
{
    struct Visitor<Written, T> {
        shorthand: Option<&'static str>,
        types: PhantomData<(Written, T)>,
    }
    impl<'de, Written: Deserialize<'de>, T: TryFrom<Written, Error = String>> de::Visitor<'de>
        for Visitor<Written, T>
    {
        type Value = T;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a map of keys and values")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            let Some(key) = self.shorthand else {
                return Err(E::invalid_type(de::Unexpected::Other("text"), &self));
            };
            let fields = [(key, serde_json::Value::from(text))].into_iter();
            Written::deserialize(MapDeserializer::new(fields))
                .map_err(E::custom)?
                .try_into()
                .map_err(E::custom)
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            Written::deserialize(MapAccessDeserializer::new(map))?
                .try_into()
                .map_err(de::Error::custom)
        }
    }
    deserializer.deserialize_any(Visitor { shorthand, types: PhantomData })
}

/// Works like [`checked`], for a single value.
pub(super) fn parsed<'de, T, D: Deserializer<'de>>(
    deserializer: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Visitor<T>(fn(&str) -> Result<T, String>);
    impl<T> de::Visitor<'_> for Visitor<T> {
        type Value = T;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a single value")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            self.0(text).map_err(E::custom)
        }
    }
    deserializer.deserialize_str(Visitor(parse))
}

/// A list, which may be written as its only item.
#[derive(Clone, Debug)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Vec<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a list")
            }

            fn visit_unit<E>(self) -> Result<Vec<T>, E> {
                Ok(Vec::new())
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
                Ok(vec![T::deserialize(de::value::StrDeserializer::new(text))?])
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
            }
        }
        deserializer.deserialize_any(Visitor(PhantomData)).map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("{}List", T::schema_name()).into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [generator.subschema_for::<Vec<T>>(), generator.subschema_for::<T>()]})
    }
}

/// What a number counts, which decides whether `B` means bytes or billions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Things,
    Bytes,
}

/// Reads a whole number above zero, such as `50`, `200 KB` or `1.5M`.
pub(super) fn amount(text: &str, unit: Unit) -> Result<u64, String> {
    let plain = text.to_lowercase().replace(['_', ' '], "");
    let (digits, suffix) = plain.split_at(plain.trim_end_matches(char::is_alphabetic).len());
    let scale = match suffix {
        "" => Some(1.0),
        "b" => Some(if unit == Unit::Bytes { 1.0 } else { 1e9 }),
        "k" | "kb" => Some(1e3),
        "m" | "mb" => Some(1e6),
        "g" | "gb" | "bn" => Some(1e9),
        "ki" | "kib" => Some(1024.0),
        "mi" | "mib" => Some(1_048_576.0),
        _ => None,
    };
    // In `1,5M` the comma may be a decimal point, so it is taken only between thousands.
    let mut groups = digits.split('.').next().unwrap_or_default().split(',').skip(1);
    let has_sound_commas = groups.all(|group| group.len() == 3);
    let number = digits.replace(',', "").parse::<f64>().ok().filter(|_| has_sound_commas);
    let whole =
        number.zip(scale).and_then(|(number, scale)| format!("{:.0}", number * scale).parse().ok());
    whole
        .filter(|whole| *whole > 0)
        .ok_or_else(|| format!("`{text}` is not a number above zero, such as 500, 200k or 1.5M"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_means_what_people_mean_or_is_refused() {
        for (text, unit, expected) in [
            ("2B", Unit::Things, Some(2_000_000_000)),
            ("2 B", Unit::Bytes, Some(2)),
            ("1.5M", Unit::Things, Some(1_500_000)),
            ("1,500,000", Unit::Things, Some(1_500_000)),
            ("64 KiB", Unit::Bytes, Some(65_536)),
            ("1e6", Unit::Things, Some(1_000_000)),
            ("1,5M", Unit::Things, None),
            ("2bb", Unit::Things, None),
            ("0", Unit::Things, None),
        ] {
            assert_eq!(amount(text, unit).ok(), expected, "{text}");
        }
    }
}
