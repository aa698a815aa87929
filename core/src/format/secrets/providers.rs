//! The shapes in which providers issue their credentials.

use self::Alphabet::{Capitals, Hex, Plain, UrlSafe};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    /// Capital letters and digits.
    Capitals,
    Hex,
    /// Letters and digits.
    Plain,
    /// Letters, digits, `-` and `_`. An ordinary phrase can have this shape too.
    UrlSafe,
}

/// One kind of credential: its description, the text that comes before its body, and the body's
/// alphabet, least length and greatest length.
pub type Shape = (&'static str, &'static str, Alphabet, usize, usize);

/// Credentials that start with a prefix. The prefixes in one row start with the same letter.
#[rustfmt::skip]
pub const PREFIXED: &[Shape] = &[
    ("an AWS access key", "AKIA ASIA", Capitals, 16, 16),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", Plain, 36, 255),
    ("a GitHub token", "github_pat_", UrlSafe, 60, 255),
    ("a GitLab token", "glpat- gldt- glrt- glptt-", UrlSafe, 20, 255),
    ("an Anthropic API key", "sk-ant-", UrlSafe, 32, 255),
    ("an OpenAI API key", "sk-proj- sk-svcacct- sk-admin-", UrlSafe, 32, 255),
    ("an OpenRouter API key", "sk-or-v1-", Plain, 64, 64),
    ("an OpenAI API key", "sk-", Plain, 48, 48),
    ("a DeepSeek or DashScope API key", "sk-", Hex, 32, 32),
    ("an xAI API key", "xai-", Plain, 80, 80),
    ("a Perplexity API key", "pplx-", Plain, 48, 48),
    ("a Replicate token", "r8_", Plain, 37, 37),
    ("an NVIDIA API key", "nvapi-", UrlSafe, 64, 64),
    ("a LangSmith API key", "lsv2_pt_ lsv2_sk_", UrlSafe, 43, 43),
    ("a Pinecone API key", "pcsk_", UrlSafe, 60, 80),
    ("a Hugging Face token", "hf_", Plain, 34, 34),
    ("a Groq API key", "gsk_", Plain, 52, 52),
    ("a Google API key", "AIza", UrlSafe, 35, 35),
    ("a Google OAuth secret", "GOCSPX-", UrlSafe, 28, 28),
    ("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", UrlSafe, 24, 255),
    ("a live Stripe key", "sk_live_", Plain, 20, 255),
    ("a live Stripe key", "rk_live_", Plain, 20, 255),
    ("a Stripe webhook secret", "whsec_", Plain, 32, 64),
    ("a Square credential", "sq0atp- sq0csp-", UrlSafe, 22, 43),
    ("a Shopify token", "shpat_ shpss_ shpca_ shppa_", Plain, 32, 32),
    ("an npm token", "npm_", Plain, 36, 36),
    ("a PyPI token", "pypi-AgE", UrlSafe, 50, 1024),
    ("a RubyGems key", "rubygems_", Plain, 48, 48),
    ("a Docker Hub token", "dckr_pat_ dckr_oat_", UrlSafe, 27, 64),
    ("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", Plain, 64, 64),
    ("a Heroku API key", "HRKU-", UrlSafe, 36, 64),
    ("a Netlify token", "nfp_", Plain, 36, 36),
    ("a Pulumi token", "pul-", Hex, 40, 40),
    ("a Tailscale key", "tskey-auth- tskey-api- tskey-client-", UrlSafe, 32, 80),
    ("a CircleCI token", "CCIPAT_", UrlSafe, 60, 64),
    ("a Supabase token", "sbp_", Plain, 40, 40),
    ("a Supabase secret key", "sb_secret_", UrlSafe, 31, 48),
    ("a PlanetScale credential", "pscale_tkn_ pscale_pw_", UrlSafe, 32, 64),
    ("a Databricks token", "dapi", Hex, 32, 32),
    ("a Grafana token", "glsa_", UrlSafe, 41, 41),
    ("a Sentry token", "sntryu_", Plain, 64, 64),
    ("a New Relic API key", "NRAK-", Capitals, 27, 27),
    ("a Postman API key", "PMAK-", UrlSafe, 59, 59),
    ("a Brevo API key", "xkeysib-", UrlSafe, 81, 81),
    ("a Linear API key", "lin_api_", Plain, 40, 40),
    ("a Notion token", "ntn_", Plain, 46, 46),
    ("a Figma token", "figd_", UrlSafe, 40, 40),
    ("an Atlassian token", "ATATT3", UrlSafe, 100, 255),
    ("a 1Password service token", "ops_eyJ", Plain, 100, 2048),
    ("an age identity", "AGE-SECRET-KEY-1", Capitals, 58, 58),
];

/// Credentials whose lead stands shortly before the body, with a slash or a dot in between.
pub const INTRODUCED: &[Shape] = &[
    ("a Slack webhook", "hooks.slack.com/services/", Plain, 24, 24),
    ("a Discord webhook", "discord.com/api/webhooks/", UrlSafe, 68, 68),
    ("a SendGrid API key", "SG.", UrlSafe, 43, 43),
    ("a Vault token", "hvs.", UrlSafe, 24, 24),
    ("a Vault token", "hvs.", UrlSafe, 90, 255),
    ("a Terraform token", ".atlasv1.", UrlSafe, 60, 70),
    ("a Doppler token", "dp.pt.", Plain, 40, 44),
    ("a Doppler token", "dp.st.", Plain, 40, 44),
];

/// Returns the part of `body` that has the shape. No randomness is asked of it: a real key may lack
/// any.
pub fn fitting<'a>(&(_, _, alphabet, least, most): &Shape, body: &'a str) -> Option<&'a str> {
    let body = if alphabet == UrlSafe { body } else { body.split('-').next()? };
    let is_shaped = || match alphabet {
        Capitals => body.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()),
        Hex => body.bytes().all(|byte| byte.is_ascii_hexdigit()),
        Plain => !body.contains('_'),
        UrlSafe => !is_phrase(body),
    };
    ((least..=most).contains(&body.len()) && is_shaped()).then_some(body)
}

/// Says whether `body` is made of words, such as `api03-put-the-KEY-here`.
fn is_phrase(body: &str) -> bool {
    let is_word = |part: &str| {
        let letters = part.trim_end_matches(|letter: char| letter.is_ascii_digit());
        letters.len() <= 16
            && (letters.bytes().all(|byte| byte.is_ascii_uppercase())
                || letters.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()))
    };
    body.contains(['-', '_']) && body.split(['-', '_']).all(is_word)
}
