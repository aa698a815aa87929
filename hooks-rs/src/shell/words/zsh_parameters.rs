//! Parameters in zsh: they are not split, arrays count from 1, and flags and modifiers edit them.

use super::fields::{Fields, Quote};
use crate::effects::holes::{self, UNKNOWN};
use crate::shell::Shell;
use crate::shell::scope::Value;

/// Of two operators that start alike, the longer comes first.
const OPERATORS: [&str; 17] =
    [":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/#", "/%", "/", ":"];

/// What stands before the name, as in `${(s:,:)list}` or `${=words}`.
#[derive(Default)]
struct Flags<'t> {
    letters: String,
    split_at: Option<&'t str>,
    join_with: Option<&'t str>,
}

impl<'t> Flags<'t> {
    /// Returns the flags and the rest of `text`, or `None` if one of them is not understood.
    fn split_off(mut text: &'t str) -> Option<(Self, &'t str)> {
        let mut flags = Self::default();
        if let Some(inside) = text.strip_prefix('(') {
            let mut letters = inside.chars();
            loop {
                match letters.next()? {
                    ')' => break,
                    'f' | '0' => flags.split_at = Some("\n"),
                    'F' => flags.join_with = Some("\n"),
                    letter @ ('s' | 'j') => {
                        let mark = letters.next()?;
                        let (between, rest) = letters.as_str().split_once(mark)?;
                        letters = rest.chars();
                        let flag =
                            if letter == 's' { &mut flags.split_at } else { &mut flags.join_with };
                        *flag = Some(between);
                    }
                    letter @ ('@' | 'U' | 'L' | 'o' | 'u' | 'v') => flags.letters.push(letter),
                    _ => return None,
                }
            }
            text = letters.as_str();
        }
        let rest = text.trim_start_matches(['=', '~', '^']);
        flags.letters += &text[..text.len() - rest.len()];
        Some((flags, rest))
    }

    fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    fn apply(&self, mut values: Vec<String>) -> Vec<String> {
        if let Some(between) = self.join_with {
            values = vec![values.join(between)];
        }
        if let Some(mark) = self.split_at {
            let pieces = values.iter().flat_map(|text| text.split(mark));
            values = pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect();
        }
        for letter in self.letters.chars() {
            match letter {
                'U' => values = values.iter().map(|text| text.to_uppercase()).collect(),
                'L' => values = values.iter().map(|text| text.to_lowercase()).collect(),
                'o' => values.sort_unstable(),
                'u' => {
                    let mut seen = std::collections::BTreeSet::new();
                    values.retain(|text| seen.insert(text.clone()));
                }
                // Each element would get the rest of the word, which one text can only stand for.
                '^' if !values.is_empty() => values = vec![holes::blur(&values)],
                _ => {}
            }
        }
        values
    }
}

/// Splits `text` after the parameter's name, or after the expansion that stands in its place.
fn split_subject(text: &str) -> Option<(&str, &str)> {
    let end = if ["${", "$(", "\""].iter().any(|start| text.starts_with(start)) {
        let mut open = 0_usize;
        let is_last = |(at, letter): &(usize, char)| {
            open += usize::from(matches!(letter, '{' | '('));
            open = open.saturating_sub(usize::from(matches!(letter, '}' | ')')));
            let closers: &[char] = if text.starts_with('"') { &['"'] } else { &['}', ')'] };
            open == 0 && *at > 0 && closers.contains(letter)
        };
        text.char_indices().find(is_last)?.0 + 1
    } else if text.starts_with(['@', '*', '#', '$', '!', '?']) {
        1
    } else {
        text.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(text.len())
    };
    (end > 0).then(|| text.split_at(end))
}

impl Shell<'_> {
    /// `text` is all that stands between the braces.
    pub(super) fn expand_zsh_parameter(&mut self, text: &str, fields: &mut Fields) {
        let Some((flags, rest)) = Flags::split_off(text) else { return fields.push_value(UNKNOWN) };
        let values = flags.apply(self.zsh_values(rest).unwrap_or_else(|| vec![UNKNOWN.to_owned()]));
        let is_list = rest.starts_with('@') || rest.contains("[@]") || flags.has('@');
        let is_joined = fields.quote == Quote::Double && !is_list && flags.split_at.is_none();
        if is_list && values.is_empty() {
            fields.drop_if_empty();
        }
        let quote = fields.quote;
        if flags.has('=') {
            fields.quote = Quote::None;
        } else if !flags.has('~') && !self.scope.splits_parameters {
            fields.quote = Quote::Double;
        }
        self.push_elements(fields, &values, is_joined);
        fields.quote = quote;
    }

    fn zsh_values(&mut self, text: &str) -> Option<Vec<String>> {
        let (subject, mut rest) = split_subject(text)?;
        let (mut value, mut is_array) = if subject.starts_with(['$', '"']) && subject.len() > 1 {
            let mut fields = Fields::split_at(String::new());
            self.nested(|shell| shell.expand_raw(subject, &mut fields));
            let value: Value = fields.finish().into_iter().map(|field| field.text).collect();
            let is_array = value.len() > 1;
            (Some(value), is_array)
        } else {
            (self.variable(subject), self.is_array(subject))
        };
        if let Some((index, after)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
            rest = after;
            if !matches!(index, "@" | "*") {
                // Of anything else, a subscript picks characters.
                value = Some(self.zsh_elements(subject, &value.filter(|_| is_array)?, index)?);
                is_array = index.contains(',');
            }
        }
        let op = OPERATORS.into_iter().find(|op| rest.starts_with(op)).unwrap_or_default();
        let arg = &rest[op.len()..];
        if op == ":" && arg.starts_with(char::is_alphabetic) {
            return value?.iter().map(|text| self.modified(text, arg)).collect();
        }
        (!op.is_empty() || arg.is_empty()).then(|| self.operated(subject, value, is_array, op, arg))
    }

    fn zsh_elements(&mut self, name: &str, array: &Value, index: &str) -> Option<Value> {
        let key = self.operand(index).text;
        if let Some(keyed) = self.keyed(name, array, &key) {
            return Some(keyed);
        }
        let length = i64::try_from(array.len()).ok()?;
        let position = |bound: &str| {
            let number: i64 = bound.parse().ok().or_else(|| self.text_of(bound)?.parse().ok())?;
            usize::try_from((if number < 0 { length + number + 1 } else { number }).max(0)).ok()
        };
        let (first, last) = key.split_once(',').unwrap_or((&key, &key));
        Some(match position(first).zip(position(last)) {
            Some((first, last)) => {
                array.iter().take(last).skip(first.saturating_sub(1)).cloned().collect()
            }
            None => [holes::blur(array)].into(),
        })
    }

    /// Applies modifiers such as `t:r` to `text`.
    pub(super) fn modified(&self, text: &str, modifiers: &str) -> Option<String> {
        modifiers.split(':').try_fold(text.to_owned(), |text, modifier| {
            let dot = text.rfind('.').filter(|at| !text[*at..].contains('/'));
            let (root, extension) = text.split_at(dot.unwrap_or(text.len()));
            let is_plain = holes::is_known(&text) && self.disk.budget.spend_copying(text.len());
            Some(match modifier {
                "h" => holes::dir_name(&text),
                "t" => holes::base_name(&text),
                "r" if holes::is_known(extension) => root.to_owned(),
                _ if !is_plain => return None,
                "e" => extension.trim_start_matches('.').to_owned(),
                "l" => text.to_lowercase(),
                "u" => text.to_uppercase(),
                "a" => path_clean::clean(self.absolute(&text)).to_str()?.to_owned(),
                "A" | "P" => self.disk.resolve(&self.absolute(&text))?.to_str()?.to_owned(),
                _ => {
                    let times = if modifier.starts_with('g') { text.len().min(64) } else { 1 };
                    let edit = modifier.trim_start_matches('g').strip_prefix("s/")?;
                    let (old, new) = edit.split_once('/').filter(|_| !edit.contains(['$', '&']))?;
                    text.replacen(old, new.trim_end_matches('/'), times)
                }
            })
        })
    }
}
