//! Credentials that announce themselves by their shape.

use super::placeholders::{is_made_up_by_hand, is_placeholder, is_random};
use super::providers::{Alphabet, INTRODUCED, PREFIXED, Shape, fitting};
use super::{Secret, span_of};
use crate::format::scan::{
    BLOCK_BYTES, Lanes, Window, is, is_between, lowered, marked, marks, occurrences,
};

const MIN_WORD_BYTES: usize = 20;
const MIN_KEY_BYTES: usize = 56;

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Works like [`is_in_word`], on many bytes at once.
fn are_in_words(window: Window) -> Lanes {
    let bytes = window.after(0);
    let letters = is_between(lowered(bytes), b'a', b'z');
    letters | is_between(bytes, b'0', b'9') | is(bytes, b'_') | is(bytes, b'-')
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Finds where the first long word from `start` on begins.
fn next_long_word(bytes: &[u8], start: usize) -> Option<usize> {
    // Blocks overlap, so that the start of each long word lies whole in one.
    (start..bytes.len()).step_by(BLOCK_BYTES - MIN_WORD_BYTES + 1).find_map(|start| {
        let letters = marks(&bytes[start..], are_in_words);
        // Each step lengthens the run that a bit stands for, from one byte to `MIN_WORD_BYTES`.
        let starts =
            [1, 2, 4, 8, MIN_WORD_BYTES - 16].iter().fold(letters, |runs, by| runs & runs >> by);
        Some(start + marked(starts).next()?)
    })
}

/// Lists each long word with its offset.
fn long_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        start = next_long_word(bytes, start)?;
        let word_start = start;
        start += bytes[start..].iter().take_while(|byte| is_in_word(**byte)).count();
        Some((word_start, &text[word_start..start]))
    })
}

pub fn tokens(text: &str) -> Vec<Secret> {
    let secret = |(at, word): (usize, &str)| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(64))..at];
        // An escape or emphasis is no part of the word, as in `"\nKEY"`, `%3DKEY` and `_KEY_`.
        let word = match before.bytes().last() {
            Some(b'\\') => &word[1..],
            Some(b'%') if word.bytes().take(2).all(|byte| byte.is_ascii_hexdigit()) => &word[2..],
            _ => word.strip_prefix('_').and_then(|word| word.strip_suffix('_')).unwrap_or(word),
        };
        let prefixed = by_prefix(word);
        let Some((what, body)) = prefixed.or_else(|| by_introduction(before, word)) else {
            return is_bearer_token(before, word, &text[at + word.len()..])
                .then(|| Secret::guess(at, dotted(text, word), "what looks like a bearer token"));
        };
        // A word in the middle of base64 can look like anything.
        let is_in_blob = prefixed.is_some()
            && before.ends_with(['+', '/'])
            && !word.contains(['-', '_'])
            && before.len() >= 32
            && before.bytes().rev().take(32).all(is_base64)
            && is_random(&before[before.len() - 32..]);
        (!is_in_blob && !is_placeholder(body))
            .then(|| Secret::new(at, span_of(word, text), "credential", what))
    };
    long_words(text).filter_map(secret).collect()
}

/// Returns the span of `word` with the parts that follow it after dots, as a JWT's signature does.
fn dotted(text: &str, word: &str) -> std::ops::Range<usize> {
    let start = span_of(word, text).start;
    let rest = text[start..].bytes().take_while(|byte| is_in_word(*byte) || *byte == b'.');
    start..start + rest.count()
}

/// Says whether `word` is a token in a header, or the claims of a signed JWT. Either may well have
/// expired.
fn is_bearer_token(before: &str, word: &str, after: &str) -> bool {
    /// The encoded subject 1234567890, from the token that every introduction to JWTs shows.
    const SAMPLE_CLAIMS: &str = "eyJzdWIiOiIxMjM0NTY3ODkw";
    if word.starts_with("eyJ") {
        let signature = after.strip_prefix('.').and_then(|rest| rest.get(..43));
        return before.ends_with('.')
            && !word.starts_with(SAMPLE_CLAIMS)
            && signature.is_some_and(|part| part.bytes().all(is_in_word) && !is_placeholder(part));
    }
    before.ends_with("Bearer ")
        && !after.starts_with("...")
        && is_random(word)
        && !is_placeholder(word)
        && !is_made_up_by_hand(word)
}

fn by_prefix(word: &str) -> Option<(&'static str, &str)> {
    let may_fit = |(_, prefixes, _, least, _): &&Shape| {
        prefixes.as_bytes()[0] == word.as_bytes()[0] && *least < word.len()
    };
    PREFIXED.iter().filter(may_fit).find_map(|shape @ &(what, prefixes, ..)| {
        let body = prefixes.split(' ').find_map(|prefix| word.strip_prefix(prefix))?;
        Some((what, fitting(shape, body)?))
    })
}

fn by_introduction<'a>(before: &str, word: &'a str) -> Option<(&'static str, &'a str)> {
    const TELEGRAM: Shape = ("a Telegram bot token", "AA", Alphabet::UrlSafe, 33, 33);
    if let Some(bot) = before.strip_suffix(':') {
        let digits = bot.bytes().rev().take_while(u8::is_ascii_digit).count();
        let (what, prefix, ..) = TELEGRAM;
        let body = word.strip_prefix(prefix).filter(|_| (8..=10).contains(&digits))?;
        return Some((what, fitting(&TELEGRAM, body)?));
    }
    if !before.ends_with(['/', '.']) {
        return None;
    }
    let is_unbroken = |byte: &u8| is_in_word(*byte) || b"./".contains(byte);
    let unbroken = &before[before.len() - before.bytes().rev().take_while(is_unbroken).count()..];
    // `MSG.` introduces nothing.
    let is_led_by = |lead: &str| {
        unbroken.find(lead).is_some_and(|at| {
            lead.starts_with('.') || !unbroken[..at].ends_with(char::is_alphanumeric)
        })
    };
    INTRODUCED
        .iter()
        .filter(|&&(_, lead, _, least, most)| {
            (least..=most).contains(&word.len()) && is_led_by(lead)
        })
        .find_map(|shape @ &(what, ..)| Some((what, fitting(shape, word)?)))
}

/// Finds private keys. A header alone is only code that handles keys; the key's own lines have to
/// follow.
pub fn private_keys(text: &str) -> Vec<Secret> {
    const REACH_BYTES: usize = 400;
    let key = |at: usize| {
        let opening = &text[text.floor_char_boundary(at.saturating_sub(24))..at];
        let after = &text[at..text.floor_char_boundary(at + REACH_BYTES)];
        let (_, after) = after
            .split_once("---")
            .filter(|(rest, _)| rest.len() < 24 && opening.contains("BEGIN "))?;
        let ended = after.split_once("-----END").map(|(inside, _)| inside);
        let after = ended.unwrap_or(after);
        let body = after
            .split(|letter: char| !u8::try_from(letter).is_ok_and(is_base64))
            .find(|run| run.len() >= MIN_KEY_BYTES)?;
        // `MII` announces more than fits here, so this is a piece of a key, quoted in prose.
        let is_excerpt = opening.contains('`')
            && ended.is_some_and(|inside| inside.len() < 340 && !inside.contains('\n'))
            && body.starts_with("MII");
        // An OpenSSH key starts with runs of `A`, so only words can give a sample away.
        let is_sample = after.contains("...")
            || is_excerpt
            || ["EXAMPLE", "XXXXXX", "xxxxxx"].iter().any(|sign| body.contains(sign));
        let start = span_of(body, text).start;
        let is_in_key =
            |byte: &u8| is_base64(*byte) || byte.is_ascii_whitespace() || *byte == b'\\';
        let value = start..start + text[start..].bytes().take_while(is_in_key).count();
        (!is_sample).then(|| Secret::new(at, value, "private-key", "a private key"))
    };
    occurrences(text, "PRIVATE KEY").into_iter().filter_map(key).collect()
}
