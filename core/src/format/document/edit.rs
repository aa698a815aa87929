//! Changing one frontmatter field and no other byte.

use std::ops::Range;

use super::Document;
use super::spans::{self, Fault, Span};
use super::value::{self, Value};
use crate::error::Result;
use crate::format::names::same_word;
use crate::sys::time::Timestamp;

impl Document {
    /// Sets `key` to `yaml`, a scalar made with [`value`]. An absent key is added at the end.
    pub fn set(&mut self, key: &str, yaml: &str) -> Result<()> {
        self.set_raw(key, &format!(" {yaml}"))
    }

    /// Sets or clears a text field, unless it already reads the same.
    pub fn set_text(&mut self, key: &str, text: Option<&str>) -> Result<()> {
        if self.frontmatter()?.text(key).is_ok_and(|current| current.as_deref() == text) {
            return Ok(());
        }
        self.set(key, &value::optional(text))
    }

    pub fn set_time(&mut self, key: &str, time: Timestamp) -> Result<()> {
        self.set(key, &format!("\"{time}\""))
    }

    /// Sets a list. In a block list, the items that stay keep their lines and comments.
    pub fn set_list(&mut self, key: &str, items: &[String]) -> Result<()> {
        let front = self.frontmatter()?;
        if front.list(key).is_ok_and(|current| current == items) {
            return Ok(());
        }
        let block = front.span(key)?.and_then(|span| spans::block_under(&self.text, &span.value));
        let Some((block, first)) = block.filter(|(_, first)| first.is_item() && !items.is_empty())
        else {
            return self.set_raw(key, &value::list(items));
        };
        let mut missing: Vec<&String> = items.iter().collect();
        let mut lines = String::new();
        let mut copied = block.start;
        for item in spans::items(&self.text, block.clone()) {
            let name = value::decode(&self.text, &item).unwrap_or(Value::Null);
            let end = self.line_end(item.value.end);
            let kept = missing.iter().position(|wanted| Some(wanted.as_str()) == name.as_text());
            if let Some(at) = kept {
                missing.remove(at);
                lines.push_str(&self.text[copied..end]);
            } else {
                lines.push_str(&self.text[copied..item.start]);
            }
            copied = end;
        }
        let indent = &first.text[..first.indent()];
        for item in missing {
            lines.push_str(&format!("{indent}- {}\n", value::scalar(item)));
        }
        self.splice(block.start..copied, &lines)
    }

    /// Sets `child` in the mapping under `key`.
    pub fn set_nested(&mut self, key: &str, child: &str, text: Option<&str>) -> Result<()> {
        let front = self.frontmatter()?;
        let current = front.value(key)?;
        if current.get(child).as_text() == text {
            return Ok(());
        }
        let yaml = value::optional(text);
        let block = front.span(key)?.and_then(|span| spans::block_under(&self.text, &span.value));
        let (Some((block, first)), Value::Map(_)) = (block, &current) else {
            return self.set_raw(key, &as_block(current, child, &yaml));
        };
        let fields = spans::fields(&self.text, block.clone());
        let fields = fields.map_err(|Fault(at, cause)| self.error_at(at, cause))?;
        let (range, new) = if let Some(field) = fields.iter().find(|f| same_word(f.key, child)) {
            self.replacement(field, &format!(" {yaml}"))
        } else {
            (block.end..block.end, format!("\n{}{child}: {yaml}", &first.text[..first.indent()]))
        };
        self.splice(range, &new)
    }

    /// Sets `key` to `raw`, which is everything after the colon.
    fn set_raw(&mut self, key: &str, raw: &str) -> Result<()> {
        let (range, new) = match (self.frontmatter()?.span(key)?, &self.front) {
            (Some(field), _) => self.replacement(field, raw),
            (None, Some(front)) => (front.end..front.end, format!("{key}:{raw}\n")),
            (None, None) => (self.body..self.body, format!("---\n{key}:{raw}\n---\n\n")),
        };
        self.splice(range, &new)
    }

    /// Returns the edit that gives `field` a new value and keeps the comment on its line.
    fn replacement(&self, field: &Span, raw: &str) -> (Range<usize>, String) {
        let head = self.text[field.value.clone()].lines().next().unwrap_or_default();
        // To YAML, a lone carriage return ends the line too.
        let head = head.split('\r').next().unwrap_or_default();
        let mut comment = spans::split_comment(field.key, head).1.to_owned();
        let (first, rest) = raw.split_at(raw.find('\n').unwrap_or(raw.len()));
        if spans::split_comment(field.key, &format!("{first}{comment}")).1 != comment {
            // After this value it would read as part of the text.
            comment = comment.replacen('#', "# ", 1);
        }
        (field.value.clone(), format!("{first}{comment}{rest}"))
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |at| offset + at + 1)
    }
}

/// Rewrites a flow mapping, or a missing one, as a block in which `child` is `yaml`.
fn as_block(current: Value, child: &str, yaml: &str) -> String {
    let pairs = if let Value::Map(pairs) = current { pairs } else { Vec::new() };
    let mut block = String::new();
    for (key, old) in pairs.iter().filter(|(key, _)| !same_word(key, child)) {
        // JSON is YAML, whatever the value's shape.
        let old = serde_json::to_string(old).unwrap_or_default();
        block.push_str(&format!("\n  {}: {old}", value::scalar(key)));
    }
    format!("{block}\n  {child}: {yaml}")
}
