//! Credentials that announce themselves by their shape.

use memchr::memmem;

use super::Secret;
use super::guesses::{is_placeholder, is_random};

const MIN_WORD_BYTES: usize = 20;
const MIN_KEY_BYTES: usize = 56;

/// What it is, its prefixes, and the least and most that may follow one.
#[rustfmt::skip]
const PREFIXED: &[(&str, &str, usize, usize)] = &[
    ("an AWS access key", "AKIA ASIA", 16, 16),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", 36, 255),
    ("a GitHub token", "github_pat_", 60, 255),
    ("a GitLab token", "glpat- gldt- glrt- glptt-", 20, 255),
    ("an Anthropic API key", "sk-ant-", 32, 255),
    ("an OpenAI API key", "sk-proj- sk-svcacct- sk-admin-", 32, 255),
    ("an OpenRouter API key", "sk-or-v1-", 64, 64),
    ("an OpenAI API key", "sk-", 48, 48),
    ("a Google API key", "AIza", 35, 35),
    ("a Google OAuth secret", "GOCSPX-", 28, 28),
    ("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", 24, 255),
    ("a live Stripe key", "sk_live_ rk_live_", 20, 255),
    ("a Stripe webhook secret", "whsec_", 32, 64),
    ("an npm token", "npm_", 36, 36),
    ("a PyPI token", "pypi-AgE", 50, 1024),
    ("a RubyGems key", "rubygems_", 48, 48),
    ("a Hugging Face token", "hf_", 34, 34),
    ("a Groq API key", "gsk_", 52, 52),
    ("a Docker Hub token", "dckr_pat_", 27, 64),
    ("a DigitalOcean token", "dop_v1_ doo_v1_", 64, 64),
    ("a Shopify token", "shpat_ shpss_ shpca_ shppa_", 32, 32),
    ("a Linear API key", "lin_api_", 40, 40),
    ("a Supabase token", "sbp_", 40, 40),
    ("a Databricks token", "dapi", 32, 32),
    ("an Atlassian token", "ATATT3", 100, 255),
    ("an age identity", "AGE-SECRET-KEY-1", 58, 58),
];

/// What it is, the text that comes shortly before it, and its length.
const INTRODUCED: [(&str, &str, usize); 4] = [
    ("a Slack webhook", "hooks.slack.com/services/", 24),
    ("a Discord webhook", "discord.com/api/webhooks/", 68),
    ("a SendGrid API key", "SG.", 43),
    ("a Vault token", "hvs.", 24),
];

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Each long word with its offset. It reads backwards from where one would have to reach, and so
/// skips most of ordinary text.
fn long_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let gap = |start| {
            Some(
                bytes
                    .get(start..start + MIN_WORD_BYTES)?
                    .iter()
                    .rposition(|byte| !is_in_word(*byte)),
            )
        };
        while let Some(gap) = gap(start)? {
            start += gap + 1;
        }
        let word = &text
            [start..start + bytes[start..].iter().take_while(|byte| is_in_word(**byte)).count()];
        start += word.len();
        Some((start - word.len(), word))
    })
}

pub fn tokens(text: &str) -> Vec<Secret> {
    let secret = |(at, word): (usize, &str)| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(64))..at];
        // A word in the middle of base64 can look like anything.
        if before.ends_with('+')
            || !word.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
        {
            return None;
        }
        let (what, body) = by_prefix(word).or_else(|| by_introduction(before, word))?;
        (!is_placeholder(body)).then(|| Secret::new(at, "credential", what))
    };
    long_words(text).filter_map(secret).collect()
}

fn by_prefix(word: &str) -> Option<(&'static str, &str)> {
    let candidates = PREFIXED.iter().filter(|(_, prefixes, ..)| {
        prefixes.as_bytes()[0] == word.as_bytes()[0] || word.starts_with("rk_")
    });
    candidates.into_iter().find_map(|&(what, prefixes, least, most)| {
        let body = prefixes.split(' ').find_map(|prefix| word.strip_prefix(prefix))?;
        let is_shaped = match least {
            16 => body.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()),
            _ => {
                body.split(['-', '_']).any(|part| part.len() >= 12 && is_random(part))
                    || is_random(body)
            }
        };
        ((least..=most).contains(&body.len()) && is_shaped).then_some((what, body))
    })
}

fn by_introduction<'a>(before: &str, word: &'a str) -> Option<(&'static str, &'a str)> {
    let unbroken = || {
        before
            .rsplit(|letter: char| !letter.is_ascii_alphanumeric() && !"_-./".contains(letter))
            .next()
            .unwrap_or_default()
    };
    let fits = |(_, lead, length): &(&str, &str, usize)| {
        word.len() == *length
            && before.ends_with(['/', '.'])
            && unbroken().contains(lead)
            && is_random(word)
    };
    INTRODUCED.iter().copied().find(fits).map(|(what, ..)| (what, word))
}

/// A header alone is only code that handles keys; the key's own lines have to follow.
pub fn private_keys(text: &str) -> Vec<Secret> {
    const REACH_BYTES: usize = 400;
    let key = |at: usize| {
        let opening = &text[text.floor_char_boundary(at.saturating_sub(24))..at];
        let after = &text[at..text.floor_char_boundary(at + REACH_BYTES)];
        let (_, after) = after
            .split_once("---")
            .filter(|(rest, _)| rest.len() < 24 && opening.contains("BEGIN "))?;
        let after = after.split("-----END").next()?;
        let body = after
            .split(|letter: char| !u8::try_from(letter).is_ok_and(is_base64))
            .find(|run| run.len() >= MIN_KEY_BYTES)?;
        // An OpenSSH key starts with runs of `A`, so only words can give a sample away.
        let is_sample = after.contains("...")
            || ["EXAMPLE", "XXXXXX", "xxxxxx"].iter().any(|sign| body.contains(sign));
        let body = body.as_ptr() as usize - text.as_ptr() as usize;
        (!is_sample).then(|| Secret { body, ..Secret::new(at, "private-key", "a private key") })
    };
    memmem::find_iter(text.as_bytes(), "PRIVATE KEY").filter_map(key).collect()
}
