//! Credentials that only their place gives away.

use super::formats::is_base64;
use super::placeholders::{is_made_up_by_hand, is_placeholder, is_random, spelt_out};
use super::{Secret, span_of};
use crate::format::scan::{Lanes, is, is_between, lowered, occurrences, offsets};

const MAX_NAME_BYTES: usize = 40;
const MAX_VALUE_BYTES: usize = 200;
const GENERIC_PASSWORDS: [&str; 12] = [
    "password", "passwd", "pass", "pwd", "secret", "token", "apikey", "key", "foobar", "test",
    "admin", "root",
];
const KEY_NAMES: [&str; 9] = [
    "secret",
    "password",
    "passwd",
    "token",
    "apikey",
    "secretkey",
    "accesskey",
    "accountkey",
    "privatekey",
];

const MADE_UP_HOSTS: &str =
    "localhost test invalid local host hostname domain server proxy site foo 127";
/// A token with one of these in its name marks a place or a request, and opens nothing.
const HARMLESS: &str = "page next continuation public client sync idempotency change update action \
                        purchase verif input output request csrf cancel lock marker";

fn start_of(text: &str, is_end: impl Fn(char) -> bool) -> &str {
    text[..text.floor_char_boundary(MAX_VALUE_BYTES)].split(is_end).next().unwrap_or_default()
}

pub fn in_urls(text: &str) -> Vec<Secret> {
    let secret = |at: usize| {
        let authority = start_of(&text[at + 3..], |letter| {
            letter.is_whitespace() || "/\"'`\\,|".contains(letter)
        });
        let (login, host) = authority.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        // This is a port and a query, as in `host:3000?email=a@b`.
        if password.split_once(['?', '#']).is_some_and(|(port, _)| port.parse::<u16>().is_ok()) {
            return None;
        }
        let letters: String = password
            .chars()
            .filter(char::is_ascii_alphabetic)
            .collect::<String>()
            .to_ascii_lowercase();
        let is_generic = GENERIC_PASSWORDS
            .iter()
            .any(|word| letters.strip_suffix(word).is_some_and(|start| start.len() <= 6))
            && !is_random(password);
        let is_template = password.contains(['{', '<', '[', '('])
            || password.contains("**")
            || password.starts_with(['$', '%', ':', '*'])
            || password.contains("%s");
        let is_name = password.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        if password.len() < 6
            || password == user
            || is_generic
            || GENERIC_PASSWORDS.contains(&&*spelt_out(password))
            || is_template
            || is_name
            || is_placeholder(password)
        {
            return None;
        }
        let host = host.split([':', '?', '#']).next()?.to_ascii_lowercase();
        let is_made_up = |label: &str| {
            MADE_UP_HOSTS
                .split(' ')
                .any(|known| label == known || label.strip_prefix("my") == Some(known))
                || label.starts_with("your")
                || label.starts_with("example")
        };
        let is_real_host = host.contains('.')
            && !host.split('.').any(is_made_up)
            && !host.contains(['{', '$', '<']);
        let is_plain_word =
            password.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
        let is_strong = password.len() >= 12
            && is_random(password)
            && !password.contains('%')
            && !is_made_up_by_hand(password);
        // Documentation is full of short passwords for hosts that do not exist.
        let secret = Secret {
            is_certain: !is_plain_word && (is_real_host || password.len() >= 16),
            ..Secret::new(
                at,
                span_of(password, text),
                "url-password",
                "a URL with a password in it",
            )
        };
        let is_plausible = is_real_host
            && (user.is_empty() || !is_placeholder(user))
            && (!is_plain_word || password.len() >= 12);
        (is_strong || is_plausible).then_some(secret)
    };
    occurrences(text, "://").into_iter().filter_map(secret).collect()
}

/// The last three letters of each of `KEY_NAMES`.
const ENDINGS: [&[u8; 3]; 5] = [b"ret", b"ord", b"swd", b"ken", b"key"];

/// Finds each place where a word ends as the name of a credential does, in either letter case.
fn name_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let starts = offsets(text, |window| {
        let [first, second, third, next] = [0, 1, 2, 3].map(|at| lowered(window.after(at)));
        let is_ending = ENDINGS.iter().fold(Lanes::splat(0), |found, [a, b, c]| {
            found | is(first, *a) & is(second, *b) & is(third, *c)
        });
        is_ending & !is_between(next, b'a', b'z')
    });
    starts.into_iter().map(|start| start + 3)
}

/// Returns the letters of the name that ends at `end`, in lower case, if it is that of a
/// credential.
pub fn credential_name(text: &[u8], end: usize, sign: u8) -> Option<String> {
    let before = &text[end.saturating_sub(MAX_NAME_BYTES)..end];
    let name =
        before.rsplit(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte)).next()?;
    let lead = &before[..before.len() - name.len()];
    // A field of an ARN, or the address of a badge, holds no credential.
    if lead.ends_with(b":") && sign == b':' || lead.ends_with(b".svg?") {
        return None;
    }
    let name: String = name
        .iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .map(|byte| char::from(byte.to_ascii_lowercase()))
        .collect();
    let is_harmless = || {
        (name.ends_with("token") || name.contains("public"))
            && HARMLESS.split(' ').any(|word| name.contains(word))
    };
    (KEY_NAMES.iter().any(|known| name.ends_with(known)) && !is_harmless()).then_some(name)
}

/// Returns what is assigned at the start of `text`, as far as `MAX_VALUE_BYTES` goes.
fn assigned(text: &str) -> Option<&str> {
    let line = start_of(text, |letter| letter == '\n');
    let rest = line.trim_start();
    let typed = ["str =", "string =", "String =", "&str ="];
    let rest = typed.iter().find_map(|kind| rest.strip_prefix(kind)).unwrap_or(rest);
    let rest = rest.trim_start_matches([' ', '=', '>']);
    // In a notebook, the code is a JSON string.
    if let Some(escaped) = rest.strip_prefix("\\\"") {
        return Some(escaped.split_once("\\\"")?.0);
    }
    match rest.strip_prefix(['"', '\'', '`']) {
        Some(quoted) => quoted
            .split_once(['"', '\'', '`'])
            .map(|(value, _)| value)
            .or((line.len() == MAX_VALUE_BYTES).then_some(quoted)),
        None => rest
            .split([' ', ';', '"', '\''])
            .next()
            .filter(|value| value.bytes().all(|byte| is_base64(byte) || b"_-!@#^".contains(&byte))),
    }
}

pub fn in_assignments(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let secret = |end: usize| {
        let at = end + bytes[end..].iter().position(|byte| !b" \"'".contains(byte))?;
        let sign = Some(bytes[at]).filter(|sign| b"=:".contains(sign))?;
        let value = assigned(&text[at + 1..]).filter(|value| value.len() >= 14)?;
        let name = credential_name(bytes, end, sign).filter(|_| !is_placeholder(value))?;
        let issued = match value.len() {
            40 if name.ends_with("secretaccesskey") || name.contains("awssecret") => {
                Some("an AWS secret key")
            }
            88 if name.ends_with("accountkey") => Some("an Azure storage key"),
            _ => None,
        };
        if let Some(what) = issued.filter(|_| value.bytes().all(is_base64)) {
            // Azure's emulator has one key, which is published, under this account name.
            let before = &text[text.floor_char_boundary(at.saturating_sub(200))..at];
            let is_emulator = before.contains("devstoreaccount1");
            return (!is_emulator)
                .then(|| Secret::new(at, span_of(value, text), "credential", what));
        }
        let is_opaque = !value.contains([' ', '{', '<', '(', '[', '\\'])
            && !value.starts_with(['$', '/'])
            && !value.contains("://");
        let is_suspicious = is_opaque
            && value.contains(|letter: char| letter.is_ascii_digit())
            && is_random(value)
            && !is_made_up_by_hand(value);
        let what = "what looks like a credential, by its name and its randomness";
        is_suspicious.then(|| Secret::guess(at, span_of(value, text), what))
    };
    name_ends(bytes).filter_map(secret).collect()
}
