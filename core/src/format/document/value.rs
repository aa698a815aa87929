//! Frontmatter values: reading them as text, and writing text so that it reads back the same.

use std::borrow::Cow;
use std::ops::Range;

use super::spans::{self, Fault, Span};
use crate::format::names::same_word;

/// A frontmatter value. Scalars stay text, so a title of `1.10` or `no` is not taken for a number
/// or a boolean.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    Null,
    Text(String),
    List(Vec<Value>),
    Map(#[serde(serialize_with = "as_map")] Vec<(String, Value)>),
}

fn as_map<S: serde::Serializer>(pairs: &[(String, Value)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl Value {
    pub fn get(&self, key: &str) -> &Self {
        let Self::Map(pairs) = self else { return &Self::Null };
        pairs.iter().find(|(name, _)| same_word(name, key)).map_or(&Self::Null, |pair| &pair.1)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    fn from_yaml(yaml: serde_yaml::Value) -> Self {
        use serde_yaml::Value as Yaml;
        match yaml {
            Yaml::Null => Self::Null,
            Yaml::Bool(flag) => Self::Text(flag.to_string()),
            Yaml::Number(number) => Self::Text(number.to_string()),
            Yaml::String(text) => Self::Text(text),
            Yaml::Sequence(items) => Self::List(items.into_iter().map(Self::from_yaml).collect()),
            Yaml::Tagged(tagged) => Self::from_yaml(tagged.value),
            Yaml::Mapping(pairs) => {
                let key = |key| Self::from_yaml(key).as_text().unwrap_or_default().to_owned();
                Self::Map(pairs.into_iter().map(|(k, v)| (key(k), Self::from_yaml(v))).collect())
            }
        }
    }
}

pub(super) fn decode(text: &str, span: &Span) -> Result<Value, Fault> {
    let raw = &text[span.value.clone()];
    if spans::is_reason(span.key) {
        return Ok(reason(span.key, raw));
    }
    match spans::block_under(text, &span.value) {
        Some((block, first)) if first.is_item() => {
            let items = spans::items(text, block);
            items.iter().map(|item| decode(text, item)).collect::<Result<_, _>>().map(Value::List)
        }
        Some((block, first)) if spans::key_of(first.text).is_some() => mapping(text, block),
        None if span.key.is_empty() && raw.lines().next().and_then(spans::key_of).is_some() => {
            mapping(text, span.value.clone())
        }
        _ => inline(span.key, raw)
            .map_err(|cause| stray_key(text, span).unwrap_or(Fault(span.start, cause))),
    }
}

/// Finds a key that was indented by mistake, and so reads as the rest of the value above it.
fn stray_key(text: &str, span: &Span) -> Option<Fault> {
    let mut lines = spans::lines(text, span.value.clone());
    inline(span.key, lines.next()?.text).ok()?;
    let (start, key) = lines.find_map(|line| Some((line.start, spans::key_of(line.text)?.0)))?;
    Some(Fault(start, format!("the key `{key}` is indented under it; line it up with the others")))
}

/// Says whether the backslashes in a quoted value are plain text. 0.1.0 put quotes around a value
/// and escaped nothing, so its backslashes may be a path's: after a drive letter, or where they
/// would stand for characters that nobody types.
fn has_plain_backslashes(inner: &str) -> bool {
    let mut escapes = inner.char_indices();
    while let Some((at, _)) = escapes.find(|(_, letter)| *letter == '\\') {
        let Some((_, letter)) = escapes.next() else { break };
        if "0abefvNLP_".contains(letter) || ("nrt".contains(letter) && ends_in_drive(&inner[..at]))
        {
            return true;
        }
    }
    false
}

fn ends_in_drive(text: &str) -> bool {
    let before = text
        .strip_suffix(':')
        .and_then(|text| text.strip_suffix(|c: char| c.is_ascii_alphabetic()));
    before.is_some_and(|before| {
        !before.ends_with(|letter: char| letter.is_alphanumeric() || letter == '\\')
    })
}

fn mapping(text: &str, range: Range<usize>) -> Result<Value, Fault> {
    let pair = |field: &Span| Ok((field.key.to_owned(), decode(text, field)?));
    spans::fields(text, range)?.iter().map(pair).collect::<Result<_, _>>().map(Value::Map)
}

fn inline(key: &str, raw: &str) -> Result<Value, String> {
    if raw.contains('\n') {
        return yaml(raw);
    }
    let bare = spans::split_comment(key, raw).0.trim();
    let inner = bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match (bare, inner) {
        ("" | "~" | "null" | "Null" | "NULL", _) => Ok(Value::Null),
        ("[]", _) => Ok(Value::List(Vec::new())),
        (_, Some(inner)) if !inner.contains(['"', '\\']) || has_plain_backslashes(inner) => {
            Ok(Value::Text(inner.to_owned()))
        }
        // 0.1.0 took off the outer quotes and decoded nothing, so `"C:\dir"` was a good value.
        (_, Some(inner)) => yaml(raw).or_else(|_| Ok(Value::Text(inner.to_owned()))),
        _ if bare.starts_with(['"', '\'', '[', '{', '|', '>', '&', '*', '!']) => yaml(raw),
        _ => Ok(Value::Text(bare.to_owned())),
    }
}

fn yaml(raw: &str) -> Result<Value, String> {
    #[derive(serde::Deserialize)]
    struct Field<T> {
        k: T,
    }
    let source = format!("k:{raw}\n");
    if let Ok(Field::<Vec<String>> { k: items }) = serde_yaml::from_str(&source) {
        return Ok(Value::List(items.into_iter().map(Value::Text).collect()));
    }
    serde_yaml::from_str(&source).map(|field: Field<_>| Value::from_yaml(field.k)).map_err(
        |error| {
            // The parser's own positions count from the start of this one value.
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            format!("this value is not valid YAML ({cause}); check its quotes and brackets")
        },
    )
}

/// A reason is whatever was typed: YAML where it is that, and otherwise the text as it stands.
fn reason(key: &str, raw: &str) -> Value {
    let mut lines = raw.lines();
    let head = lines.next().unwrap_or_default();
    let is_indented = lines.all(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let is_closed = head.trim_start().starts_with('"') || head.trim() == "null";
    match (inline(key, head), is_indented.then(|| inline(key, raw))) {
        // What follows a finished value is the orphaned tail of an earlier reason.
        (Ok(value), _) if is_closed => value,
        (_, Some(Ok(value @ (Value::Null | Value::Text(_))))) => value,
        _ => {
            let text = raw.trim().replace("\r\n", "\n");
            let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            Value::Text(inner.map(|inner| inner.replace("\\\"", "\"")).unwrap_or(text))
        }
    }
}

/// Writes `text` as a YAML scalar, quoted only where a parser could read it as something else.
pub fn scalar(text: &str) -> Cow<'_, str> {
    let is_word = |letter: char| letter.is_alphanumeric() || " -_./()".contains(letter);
    let is_plain = text.starts_with(|first: char| first.is_alphanumeric() || first == '/')
        && !text.ends_with(' ')
        && text.chars().all(is_word)
        && text.chars().any(|letter| letter.is_alphabetic() || letter == '/')
        && !["y", "n", "yes", "no", "on", "off"].iter().any(|word| word.eq_ignore_ascii_case(text))
        && matches!(serde_yaml::from_str(text), Ok(serde_yaml::Value::String(_)));
    if is_plain { Cow::Borrowed(text) } else { Cow::Owned(quoted(text)) }
}

pub fn optional(text: Option<&str>) -> Cow<'_, str> {
    text.map_or(Cow::Borrowed("null"), scalar)
}

/// Writes `text` as a double-quoted YAML scalar on one line.
pub fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' if !ends_in_drive(&out) => out.push_str("\\n"),
            '\t' if !ends_in_drive(&out) => out.push_str("\\t"),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => out.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => out.push(letter),
        }
    }
    out + "\""
}

/// Writes what follows the colon of a top-level key that holds `items`.
pub fn list(items: &[String]) -> String {
    if items.is_empty() {
        return " []".to_owned();
    }
    items.iter().fold(String::new(), |out, item| out + "\n  - " + &scalar(item))
}
