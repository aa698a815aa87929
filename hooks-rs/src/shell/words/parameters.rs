//! `$name` and `${name...}`.

use super::fields::{Field, Fields, Quote};
use super::pattern::Pattern;
use crate::effects::holes::{self, UNKNOWN};
use crate::shell::Shell;
use crate::shell::scope::Value;

/// How long a value may be for a pattern to be tried on it, which is done at every position.
const MAX_EDITED_BYTES: usize = 1024;

impl Shell<'_> {
    pub(super) fn expand_parameter(
        &mut self,
        param: &str,
        op: Option<&str>,
        arg: &str,
        fields: &mut Fields,
    ) {
        let (name, index) =
            param.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or((param, "0"));
        let is_list = matches!(name, "@" | "*") || matches!(index, "@" | "*");
        let value = match self.variable(name) {
            Some(value) if !is_list => Some(self.element(name, &value, index)),
            value => value,
        };
        let elements = self.operated(name, value, is_list, op.unwrap_or_default(), arg);
        if is_list && elements.is_empty() {
            fields.drop_if_empty();
        }
        let is_joined = param.contains('*') && fields.quote == Quote::Double;
        self.push_elements(fields, &elements, is_joined);
    }

    /// Applies an operator such as `:-` or `%` to the value of `name`.
    pub(super) fn operated(
        &mut self,
        name: &str,
        value: Option<Value>,
        is_list: bool,
        op: &str,
        arg: &str,
    ) -> Vec<String> {
        // A variable that neither the command nor the host sets is taken to be unset here.
        let is_set = value.as_ref().is_some_and(|value| {
            if op.starts_with(':') {
                value.iter().any(|text| !text.is_empty())
            } else {
                !value.is_empty()
            }
        });
        let elements = value.unwrap_or_else(|| {
            if self.is_testing { Value::default() } else { [UNKNOWN.to_owned()].into() }
        });
        match op {
            ":-" | "-" | ":=" | "=" if !is_set => {
                let default = self.operand(arg).text;
                if op.ends_with('=') {
                    self.set(name, &default);
                }
                vec![default]
            }
            ":+" | "+" => is_set.then(|| self.operand(arg).text).into_iter().collect(),
            "" | ":-" | "-" | ":=" | "=" | ":?" | "?" => elements.to_vec(),
            ":" if is_list => {
                // The elements of `$@` are numbered from 1.
                let first = usize::from(name == "@");
                match arg.parse::<usize>() {
                    Ok(from) => elements.iter().skip(from.saturating_sub(first)).cloned().collect(),
                    Err(_) => vec![UNKNOWN.to_owned()],
                }
            }
            _ => elements
                .iter()
                .map(|text| self.edited(text, op, arg).unwrap_or_else(|| UNKNOWN.to_owned()))
                .collect(),
        }
    }

    pub(super) fn push_elements(&self, fields: &mut Fields, elements: &[String], is_joined: bool) {
        for (position, text) in elements.iter().enumerate() {
            if position > 0 {
                if is_joined { fields.push_quoted(" ") } else { fields.separate() }
            }
            self.push_value(fields, text);
        }
    }

    fn element(&mut self, name: &str, value: &Value, index: &str) -> Value {
        let key = if index == "0" { index.to_owned() } else { self.operand(index).text };
        if let Some(keyed) = self.keyed(name, value, &key) {
            return keyed;
        }
        match key.parse().ok() {
            Some(index) => {
                value.get(index..).and_then(<[String]>::first).cloned().into_iter().collect()
            }
            None => [holes::blur(value)].into(),
        }
    }

    /// A key counts only while the array still holds what it was given.
    pub(super) fn keyed(&self, name: &str, array: &Value, key: &str) -> Option<Value> {
        let keyed = self.scope.variables.get(format!("{name}[{key}]").as_str())?;
        keyed.iter().all(|text| array.contains(text)).then(|| keyed.clone())
    }

    pub(super) fn operand(&mut self, raw: &str) -> Field {
        let mut fields = Fields::default();
        self.expand_raw(raw, &mut fields);
        fields.finish().pop().unwrap_or_default()
    }

    fn edited(&mut self, text: &str, op: &str, arg: &str) -> Option<String> {
        if text.len() > MAX_EDITED_BYTES || !self.disk.budget.spend(4) {
            return None;
        }
        match op {
            "^^" => Some(text.to_uppercase()),
            ",," => Some(text.to_lowercase()),
            "##" if arg == "*/" && !holes::is_known(text) => Some(holes::base_name(text)),
            "%" | "%%" => self.trimmed(text, op, arg),
            "#" | "##" => {
                self.trimmed(text, op, arg).filter(|rest| holes::is_known(text) || rest != text)
            }
            "/" | "//" | "/#" | "/%" => self.replaced(text, op, arg),
            ":" if holes::is_known(text) => {
                let (from, length) = arg.split_once(':').unwrap_or((arg, "1024"));
                Some(text.chars().skip(from.parse().ok()?).take(length.parse().ok()?).collect())
            }
            _ => None,
        }
    }

    fn pattern(&mut self, raw: &str) -> Option<Pattern> {
        Some(Pattern::new(&self.operand(raw).pattern())).filter(Pattern::is_understood)
    }

    fn trimmed(&mut self, text: &str, op: &str, arg: &str) -> Option<String> {
        let pattern = self.pattern(arg)?;
        let mut cuts = cuts(text);
        if matches!(op, "##" | "%") {
            cuts.reverse();
        }
        let kept = cuts.into_iter().map(|at| text.split_at(at)).find_map(|(head, tail)| {
            let (cut, kept) = if op.starts_with('#') { (head, tail) } else { (tail, head) };
            pattern.fits(cut, &self.disk.budget).then_some(kept)
        });
        Some(kept.unwrap_or(text).to_owned())
    }

    fn replaced(&mut self, text: &str, op: &str, arg: &str) -> Option<String> {
        let mut slashes = arg.match_indices('/').filter(|(at, _)| !arg[..*at].ends_with('\\'));
        let (old, new) = slashes.next().map_or((arg, ""), |(at, _)| (&arg[..at], &arg[at + 1..]));
        let (pattern, new) = (self.pattern(old)?, self.operand(new).text);
        let (cuts, budget) = (cuts(text), &self.disk.budget);
        let (mut result, mut copied) = (String::new(), 0);
        for &start in cuts.iter().take(if op == "/#" { 1 } else { usize::MAX }) {
            let mut ends = cuts.iter().rev().take(if op == "/%" { 1 } else { usize::MAX });
            let fits = |end: &&usize| **end > start && pattern.fits(&text[start..**end], budget);
            if start >= copied
                && let Some(&end) = ends.find(fits)
            {
                result.extend([&text[copied..start], &new]);
                copied = end;
                if op != "//" {
                    break;
                }
            }
            if !budget.spend_copying(result.len()) {
                return None;
            }
        }
        Some(result + &text[copied..])
    }
}

/// Lists the offsets at which `text` can be cut.
fn cuts(text: &str) -> Vec<usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()]).collect()
}
