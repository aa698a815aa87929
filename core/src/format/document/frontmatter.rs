//! Typed reading of frontmatter fields. Every error names the file, the line and the cause.

use std::collections::BTreeSet;

use super::spans::{self, Fault, Span};
use super::value::{self, Value};
use super::{Document, nesting};
use crate::error::{Error, Result};
use crate::format::names::{letters, same_word};
use crate::sys::time::{self, Timestamp};

pub struct Frontmatter<'a> {
    document: &'a Document,
    fields: Vec<Span<'a>>,
}

impl<'a> Frontmatter<'a> {
    pub(super) fn parse(document: &'a Document) -> Result<Self> {
        let fields = spans::fields(&document.text, document.front.clone().unwrap_or_default());
        Ok(Self {
            document,
            fields: fields.map_err(|Fault(at, cause)| document.error_at(at, cause))?,
        })
    }

    pub(super) fn span(&self, key: &str) -> Result<Option<&Span<'a>>> {
        let mut matching = self.fields.iter().filter(|field| same_word(field.key, key));
        match (matching.next(), matching.next()) {
            (_, Some(again)) => {
                Err(self.document.error_at(again.start, format!("`{key}` is set twice")))
            }
            (first, None) => Ok(first),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// Reads every field, to find a fault in one that nothing else asks for.
    pub fn validate(&self) -> Result<()> {
        let mut seen = BTreeSet::new();
        for field in &self.fields {
            let is_repeated = !seen.insert(letters(field.key).collect::<Vec<_>>());
            if is_repeated {
                // Looking it up gives the error for a key that is set twice.
                self.span(field.key)?;
            }
            self.decode(field.key, field)?;
        }
        Ok(())
    }

    /// Makes an error on the line of `key`.
    pub fn invalid(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        let at = self.span(key).ok().flatten().map_or(0, |span| span.start);
        self.document.error_at(at, format!("`{key}` {cause}"))
    }

    /// Returns the value of `key`, which is null if it is absent.
    pub fn value(&self, key: &str) -> Result<Value> {
        self.span(key)?.map_or(Ok(Value::Null), |span| self.decode(key, span))
    }

    fn decode(&self, key: &str, span: &Span) -> Result<Value> {
        if nesting::too_deep_at(&self.document.text[span.value.clone()]).is_some() {
            return Err(self
                .document
                .error_at(span.start, format!("`{key}`: {}", nesting::refusal())));
        }
        value::decode(&self.document.text, span)
            .map_err(|Fault(at, cause)| self.document.error_at(at, format!("`{key}`: {cause}")))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        match self.value(key)? {
            Value::Null => Ok(None),
            Value::Text(text) => Ok(Some(text).filter(|text| !text.is_empty())),
            _ => Err(self.invalid(key, "must be a single value; put it in double quotes")),
        }
    }

    /// Reads a list of names. `key: a, b` is read as `key: [a, b]`.
    pub fn list(&self, key: &str) -> Result<Vec<String>> {
        let not_a_list = || self.invalid(key, "must be a list of names, such as `[a, b]`");
        match self.value(key)? {
            Value::Null => Ok(Vec::new()),
            Value::Text(text) => {
                let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
                Ok(names.map(str::to_owned).collect())
            }
            Value::List(items) => items
                .into_iter()
                .filter(|item| *item != Value::Null)
                .map(|item| if let Value::Text(text) = item { Ok(text) } else { Err(not_a_list()) })
                .collect(),
            Value::Map(_) => Err(not_a_list()),
        }
    }

    /// Reads a value with `parse`. For the error, `expected` says which values that accepts.
    pub fn parsed<T>(
        &self,
        key: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let parsed = parse(text.trim());
        parsed
            .map(Some)
            .ok_or_else(|| self.invalid(key, format!("is `{text}`; expected {expected}")))
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        let flag = self.parsed(key, "true or false", |text| match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        });
        Ok(flag?.unwrap_or(false))
    }

    pub fn timestamp(&self, key: &str) -> Result<Option<Timestamp>> {
        self.parsed(key, "a time such as 2026-03-18T14:30:00Z, or a date", time::parse)
    }
}
