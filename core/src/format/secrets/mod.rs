//! Finding credentials in text, and taking them out of it.

mod formats;
mod guesses;
mod placeholders;
mod providers;
mod public;
#[cfg(test)]
mod tests;

use std::ops::Range;

/// What stands in the place of a credential that was taken out.
pub const REDACTED: &str = "[credential]";

#[derive(Clone, Debug)]
pub struct Secret {
    /// The offset at which it announces itself.
    pub at: usize,
    /// The bytes of the credential itself.
    pub value: Range<usize>,
    pub rule: &'static str,
    /// What the credential is, in words such as "a GitHub token".
    pub what: &'static str,
    pub is_certain: bool,
}

impl Secret {
    fn new(at: usize, value: Range<usize>, rule: &'static str, what: &'static str) -> Self {
        Self { at, value, rule, what, is_certain: true }
    }

    fn guess(at: usize, value: Range<usize>, what: &'static str) -> Self {
        Self { is_certain: false, ..Self::new(at, value, "suspicious", what) }
    }
}

/// Returns the range of `part`, which must be a slice of `text`.
fn span_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

/// Finds every credential in `range`, in order. A private key spans lines, so all of `text` is
/// searched for those.
pub fn find_all(text: &str, range: Range<usize>) -> Vec<Secret> {
    let mut found = formats::private_keys(text);
    let (part, offset) = (&text[range.clone()], range.start);
    let on_one_line =
        [formats::tokens(part), guesses::in_urls(part), guesses::in_assignments(part)];
    found.extend(on_one_line.into_iter().flatten().map(|secret| {
        let value = offset + secret.value.start..offset + secret.value.end;
        public::reconsider(text, Secret { at: offset + secret.at, value, ..secret })
    }));
    found.sort_by_key(|secret| secret.at);
    found
}

/// Finds the surest credential on each line in `range`.
pub fn find(text: &str, range: Range<usize>) -> Vec<Secret> {
    let mut kept: Vec<Secret> = Vec::new();
    let mut line_end = 0;
    for secret in find_all(text, range) {
        match kept.last_mut().filter(|_| secret.at < line_end) {
            Some(last) if last.is_certain => {}
            Some(last) => *last = secret,
            None => {
                line_end = text[secret.at..].find('\n').map_or(text.len(), |end| secret.at + end);
                kept.push(secret);
            }
        }
    }
    kept
}

/// Takes out whatever is or may be a credential. It is for text that nobody can be asked to mend.
pub fn redacted(text: &str) -> String {
    let mut values: Vec<_> = find_all(text, 0..text.len()).into_iter().map(|it| it.value).collect();
    values.sort_by_key(|value| value.start);
    let (mut clean, mut copied) = (String::new(), 0);
    for value in values {
        if value.start >= copied {
            clean.extend([&text[copied..value.start], REDACTED]);
        }
        copied = copied.max(value.end);
    }
    clean + &text[copied..]
}

/// Says whether an option or a variable of this name holds a credential, whatever its value looks
/// like.
pub fn is_credential_name(name: &str) -> bool {
    guesses::credential_name(name.as_bytes(), name.len(), b'=').is_some()
}
