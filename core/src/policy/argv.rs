//! The `run` of hooks.yaml: a program and its arguments, with placeholders that stay text.

use std::fmt;

use schemars::JsonSchema;
use serde::de::{self, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize};

use super::scripts;
use crate::format::names::shell_word;
use crate::format::secrets::{self, REDACTED};

/// A program and its arguments. No shell reads it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(extend("minItems" = 1))]
pub struct Argv(pub Vec<String>);

impl Argv {
    /// Returns the command with each `{name}` replaced. A value stays within its argument, and is
    /// not read again.
    pub fn filled(&self, values: &[(&str, &str)]) -> Self {
        let fill = |argument: &String| {
            let mut pieces = argument.split('{');
            let mut filled = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let placeholder = values.iter().find_map(|&(name, value)| {
                    Some((value, piece.strip_prefix(name)?.strip_prefix('}')?))
                });
                match placeholder {
                    // `${file}` is a shell's variable.
                    Some((value, rest)) if !filled.ends_with('$') => filled.extend([value, rest]),
                    _ => filled.extend(["{", piece]),
                }
            }
            filled
        };
        Self(self.0.iter().map(fill).collect())
    }

    /// Words the command for a record, without the credentials in its arguments.
    pub fn redacted(&self) -> String {
        let mut shown = Vec::new();
        let mut follows_credential_flag = false;
        for word in &self.0 {
            let name = word.split_once('=').map_or(word.as_str(), |(name, _)| name);
            let has_value = word.contains('=');
            let names_credential = secrets::is_credential_name(name);
            shown.push(if follows_credential_flag {
                REDACTED.to_owned()
            } else if names_credential && has_value {
                format!("{name}={REDACTED}")
            } else {
                secrets::redacted(word)
            });
            follows_credential_flag = names_credential && !has_value && name.starts_with('-');
        }
        Self(shown).to_string()
    }

    fn check(&self) -> Result<(), String> {
        if self.0.is_empty() {
            return Err("`run` names no program".into());
        }
        scripts::runner_of_placeholder(&self.0).map_or(Ok(()), |program| {
            Err(format!(
                "a placeholder in the script would be run by {program}; pass it as an argument: [sh, -c, 'tool \"$1\"', sh, '{{file}}']"
            ))
        })
    }
}

impl fmt::Display for Argv {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "))
    }
}

/// `{file}` without quotes is a map to YAML, though nobody means it so.
struct Argument(String);

impl<'de> Deserialize<'de> for Argument {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde_yaml::Value;
        Ok(Self(match &Value::deserialize(deserializer)? {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            Value::Bool(flag) => flag.to_string(),
            Value::Mapping(map)
                if let [(Value::String(name), Value::Null)] =
                    map.iter().collect::<Vec<_>>()[..] =>
            {
                format!("{{{name}}}")
            }
            _ => return Err(de::Error::custom("an argument is a single value; put it in quotes")),
        }))
    }
}

impl<'de> Deserialize<'de> for Argv {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Argv;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a list of the program and its arguments, such as [npm, test]")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Argv, A::Error> {
                let mut argv = Argv(Vec::new());
                while let Some(Argument(text)) = items.next_element()? {
                    argv.0.push(text);
                }
                argv.check().map_err(de::Error::custom).map(|()| argv)
            }
        }
        deserializer.deserialize_seq(Visitor)
    }
}
