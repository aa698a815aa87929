//! Credentials that only their place gives away, and telling them from placeholders.

use memchr::memmem;

use super::Secret;
use super::formats::is_base64;
use crate::effects::holes;

const MAX_VALUE_BYTES: usize = 200;
const SAMPLE_WORDS: [&str; 13] = [
    "example",
    "sample",
    "placeholder",
    "your",
    "dummy",
    "fake",
    "redacted",
    "changeme",
    "replace",
    "xxxx",
    "insert",
    "mock",
    "notreal",
];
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

pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let has_run = |length, step: u8| {
        value
            .as_bytes()
            .windows(length)
            .any(|run| run.windows(2).all(|pair| pair[0].wrapping_add(step) == pair[1]))
    };
    // A short word turns up by chance in a long key, though hardly all in one letter case.
    let is_said = |word: &&str| {
        lower.contains(word)
            && (word.len() > 5
                || value.contains(word)
                || value.contains(&word.to_ascii_uppercase()))
    };
    SAMPLE_WORDS.iter().any(is_said) || has_run(7, 0) || has_run(8, 1) || !holes::is_known(value)
}

/// Words, even in camel case, change between capitals, small letters and digits far less often.
pub fn is_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase());
    let letters: Vec<_> =
        value.as_bytes().iter().filter(|byte| byte.is_ascii_alphanumeric()).map(class).collect();
    let is_change = |pair: &&[(bool, bool)]| {
        pair[0] != pair[1] && (pair[0], pair[1]) != ((false, false), (false, true))
    };
    letters.windows(2).filter(is_change).count() * 9 >= letters.len() * 2
}

fn start_of(text: &str, is_end: impl Fn(char) -> bool) -> &str {
    text[..text.floor_char_boundary(MAX_VALUE_BYTES)].split(is_end).next().unwrap_or_default()
}

pub fn in_urls(text: &str) -> Vec<Secret> {
    let secret = |at: usize| {
        let authority = start_of(&text[at + 3..], |letter| {
            letter.is_whitespace() || "/\"'`\\,".contains(letter)
        });
        let (login, host) = authority.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        let letters: String = password
            .chars()
            .filter(char::is_ascii_alphabetic)
            .collect::<String>()
            .to_ascii_lowercase();
        let is_generic = GENERIC_PASSWORDS
            .iter()
            .any(|word| letters.strip_suffix(word).is_some_and(|start| start.len() <= 6))
            && !is_random(password);
        let is_template = password.contains(['{', '<', '[', '(', '*'])
            || password.starts_with(['$', '%', ':'])
            || password.contains("%s");
        let is_name = password.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        if password.len() < 6
            || password == user
            || is_generic
            || is_template
            || is_name
            || is_placeholder(password)
        {
            return None;
        }
        let host = host.split([':', '?', '#']).next()?.to_ascii_lowercase();
        let is_made_up = |label: &str| {
            ["example", "localhost", "test", "invalid", "local", "host", "domain", "foo", "127"]
                .contains(&label)
        };
        let is_real_host = host.contains('.')
            && !host.split('.').any(is_made_up)
            && !host.contains(['{', '$', '<']);
        let is_plain_word =
            password.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
        let is_strong = password.len() >= 12 && is_random(password) && !password.contains('%');
        let secret = Secret {
            is_certain: !is_plain_word,
            ..Secret::new(at, "url-password", "a URL with a password in it")
        };
        (is_strong || is_real_host && (!is_plain_word || password.len() >= 12)).then_some(secret)
    };
    memmem::find_iter(text.as_bytes(), "://").filter_map(secret).collect()
}

pub fn in_assignments(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let secret = |at: usize| {
        let name = &bytes[at.saturating_sub(32)..at];
        let name = &name[..=name.iter().rposition(|byte| !b" \"']".contains(byte))?];
        let ending = name.last_chunk::<3>()?.map(|byte| byte.to_ascii_lowercase());
        if !matches!(&ending, b"ret" | b"ord" | b"swd" | b"ken" | b"key") {
            return None;
        }
        let name =
            name.rsplit(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte)).next()?;
        let name: String = name
            .iter()
            .filter(|byte| byte.is_ascii_alphabetic())
            .map(|byte| char::from(byte.to_ascii_lowercase()))
            .collect();
        let is_public = ["page", "next", "continuation", "public", "client", "sync", "idempotency"]
            .iter()
            .any(|word| name.contains(word))
            && !name.contains("secret");
        if is_public || !KEY_NAMES.iter().any(|known| name.ends_with(known)) {
            return None;
        }
        let rest =
            start_of(&text[at + 1..], |letter| letter == '\n').trim_start_matches([' ', '=', '>']);
        let value = match rest.strip_prefix(['"', '\'', '`']) {
            Some(quoted) => quoted.split_once(['"', '\'', '`'])?.0,
            None => rest.split([' ', ';', '"', '\'']).next().filter(|value| {
                value.bytes().all(|byte| is_base64(byte) || b"_-".contains(&byte))
            })?,
        };
        let is_opaque = !value.contains([' ', '{', '<', '(', '\\'])
            && !value.starts_with(['$', '/'])
            && !value.contains("://");
        if value.len() < 14
            || !is_opaque
            || !value.contains(|letter: char| letter.is_ascii_digit())
            || !is_random(value)
            || is_placeholder(value)
        {
            return None;
        }
        Some(match value.len() {
            40 if name.ends_with("secretaccesskey") || name.contains("awssecret") => {
                Secret::new(at, "credential", "an AWS secret key")
            }
            88 if name.ends_with("accountkey") => {
                Secret::new(at, "credential", "an Azure storage key")
            }
            _ => Secret {
                is_certain: false,
                ..Secret::new(
                    at,
                    "suspicious",
                    "what looks like a credential, by its name and its randomness",
                )
            },
        })
    };
    memchr::memchr2_iter(b'=', b':', bytes).filter_map(secret).collect()
}
