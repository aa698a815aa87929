//! Guard `secrets`: credentials on their way into git or the store.

pub mod commits;
mod exposure;

use std::collections::HashSet;

use syntaur_core::format::secrets::{Secret, find, find_all};
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::{Guard, Policy};

use self::exposure::Exposure;
pub use self::exposure::is_test_data;
use super::written::{Hit, Written, is_allowed, line_around};
use crate::effects::{Message, unix};
use crate::guards::{Finding, MAX_FINDINGS};

const ADVICE: &str = "Read it from the environment or from a file that git ignores, and write a \
    placeholder here. If it is no secret, end the line with the comment `syntaur:allow secrets`.";
const ADVICE_FOR_HISTORY: &str = "It has left the file, but whoever gets the branch gets that \
    commit. Rewrite the commit, and revoke the credential if it was pushed.";

fn strictest_verdict(secret: &Secret) -> Verdict {
    if secret.is_certain { Verdict::Deny } else { Verdict::Warn }
}

pub fn check(file: &Written) -> Vec<Finding> {
    let source = file.draft.copied_from.as_deref();
    let found =
        if source.is_some() { find(file.text(), 0..file.text().len()) } else { added(file) };
    let is_exposed_already =
        |source| matches!(Exposure::of(file, source), Exposure::Shared | Exposure::TestData);
    if found.is_empty() || source.is_some_and(is_exposed_already) {
        return Vec::new();
    }
    findings(file, found, Exposure::of(file, file.path), ADVICE)
}

pub fn check_past(file: &Written, present_text: impl FnOnce() -> String) -> Vec<Finding> {
    let mut found = added(file);
    if found.is_empty() {
        return Vec::new();
    }
    let present = unix(present_text());
    let kept: HashSet<_> =
        find_all(&present, 0..present.len()).into_iter().map(|it| &present[it.value]).collect();
    found.retain(|secret| !kept.contains(&file.text()[secret.value.clone()]));
    findings_in_history(file, found, ADVICE_FOR_HISTORY)
}

/// What is committed is exposed, whatever git is told to ignore.
fn findings_in_history(file: &Written, found: Vec<Secret>, advice: &str) -> Vec<Finding> {
    let is_test = is_test_data(file.policy.relative(file.path));
    let exposure = if is_test { Exposure::TestData } else { Exposure::Shared };
    findings(file, found, exposure, advice)
}

fn added(file: &Written) -> Vec<Secret> {
    let mut found = find(file.text(), file.changed.clone());
    found.retain(|secret| file.is_added(secret.at) || file.is_added(secret.value.start));
    found
}

fn findings(
    file: &Written,
    mut found: Vec<Secret>,
    exposure: Exposure,
    advice: &str,
) -> Vec<Finding> {
    let at_most = match exposure {
        Exposure::Ignored => return Vec::new(),
        Exposure::Shared => Verdict::Deny,
        Exposure::TestData | Exposure::Local => Verdict::Warn,
    };
    let finding = |secret: Secret| {
        let hit = Hit::new(secret.at, secret.rule, format!("this adds {}.", secret.what), advice);
        file.finding(
            Guard::Secrets,
            Hit { at_most: at_most.min(strictest_verdict(&secret)), ..hit },
        )
    };
    // Certain secrets come first, so that the limit does not cut them off.
    found.sort_by_key(|secret| !secret.is_certain);
    found.into_iter().filter_map(finding).take(MAX_FINDINGS).collect()
}

pub fn check_message(_: &Policy, message: &Message) -> Vec<Finding> {
    let text = &message.text;
    let found = find(text, 0..text.len())
        .into_iter()
        .filter(|secret| !is_allowed(line_around(text, secret.at), Guard::Secrets, ""));
    let finding = |secret: Secret| {
        let problem = format!("the {} holds {}.", message.kind, secret.what);
        Finding::new(
            secret.rule,
            strictest_verdict(&secret),
            problem,
            "Name the credential, and leave out its value.",
        )
        .in_message(message, secret.at)
    };
    found.map(finding).take(MAX_FINDINGS).collect()
}

/// `<20>` stands for that many random letters and digits, and `<A20>` for capitals, so that this
/// file holds no credential.
#[cfg(test)]
pub const EXAMPLES: &[super::Example] = &[
    ("a.py", "key = 'AKIA<A16>'\n", "credential"),
    ("a.md", "curl -H 'Authorization: Bearer ghp_<36>'\n", "credential"),
    ("a.json", "{\"k\": \"sk-ant-api03-<90>\"}\n", "credential"),
    ("a.js", "const k = `sk-proj-<60>`; // xoxb-1234-<30>\n", "credential"),
    ("a.yml", "hook: https://hooks.slack.com/services/T<A9>/B<A9>/<24>\n", "credential"),
    ("a.txt", "SG.<22>.<43>\n", "credential"),
    ("a.ini", "aws_secret_access_key = <40>\n", "credential"),
    (
        "a.pem",
        "-----BEGIN RSA PRIVATE KEY-----\n<64>\n<64>\n-----END RSA PRIVATE KEY-----\n",
        "private-key",
    ),
    ("a.json", "{\"key\": \"-----BEGIN PRIVATE KEY-----\\n<64>\\n<64>\"}\n", "private-key"),
    ("a.toml", "url = 'postgres://app:<7>9x@db.acme.io/main'\n", "url-password"),
    ("a.toml", "url = 'postgres://app:<20>@db.example.com/main'\n", "url-password"),
    ("a.rb", "API_TOKEN = \"<32>\"\n", "suspicious"),
    (
        "a.py",
        "key = 'AKIAIOSFODNN7EXAMPLE'\ntoken = 'ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'\n",
        "",
    ),
    (
        "a.md",
        "export ANTHROPIC_API_KEY=sk-ant-api03-your-key-goes-here-and-is-quite-long-too\n",
        "",
    ),
    ("a.css", ".sk-folding-cube-with-a-very-long-class-name-for-the-spinner {}\n", ""),
    (
        "a.rs",
        "const HEAD: &str = \"-----BEGIN PRIVATE KEY-----\";\n\
         fn parse_the_key_from_pem_text() {}\n",
        "",
    ),
    ("a.md", "-----BEGIN PRIVATE KEY-----\nMIIEvQ...\n-----END PRIVATE KEY-----\n", ""),
    (
        "a.md",
        "postgres://user:password@db.acme.io postgres://app:${PASS}@db.acme.io \
         redis://:dev123@localhost\n",
        "",
    ),
    (
        "a.js",
        "const token = readTokenFromKeychain2(); secret = process.env.SESSION_SECRET_2024\n",
        "",
    ),
    ("a.lock", "checksum = \"<64>\"\nnext_page_token = \"ResultsOfTheSecondPage\"\n", ""),
    ("a.py", "key = 'AKIA<A16>'  # syntaur:allow secrets\n", ""),
    ("ignored/a.py", "key = 'AKIA<A16>'\n", ""),
    ("a.patch", "+ghp_<36>\n", "credential"),
    ("a.py", "api_key: str = '<32>'\n", "suspicious"),
    ("a.txt", "<40>/AKIA<A16>+<20>\nMSG.<43>\n", ""),
    ("a.md", "ghp_1234567890abcdefghijklmnopqrstuvwxyz glpat-put-the-real-value-in-here\n", ""),
    ("a.rb", "# http://ann:Sup3r_S3cr3t_1@my.example.com\nuri.password = 'Sup3r_S3cr3t_1'\n", ""),
    ("a.txt", "AccountName=devstoreaccount1;AccountKey=<88>;\n", ""),
    ("a.json", "{\"ChangeToken\": \"<32>\", \"token\": \"<20>...\"}\n", ""),
    ("a.md", "arn:aws:secretsmanager:eu:1:secret:<20> ![](https://a.io/b.svg?token=<20> )\n", ""),
    ("a.json", "\"first\\nghp_<36>\"\n", "credential"),
    ("a.sh", "curl -H 'Authorization: Bearer <40>'\n", "suspicious"),
    ("a.js", "send('eyJ<17>.eyJ<40>.<43>')\n", "suspicious"),
    (
        "a.md",
        "eyJ<17>.eyJzdWIiOiIxMjM0NTY3ODkw<20>.<43> Bearer the-token-that-you-were-given\n",
        "",
    ),
    ("a.txt", "Server=db;User Id=sa;Password=<16>!9;\n", "suspicious"),
    (
        "a.txt",
        "postgres://app:<7>9*x@db.acme.io postgres://app:******@db.acme.io\n",
        "url-password",
    ),
    (
        "a.md",
        "Such as `-----BEGIN RSA PRIVATE KEY----- MII<61> -----END RSA PRIVATE KEY-----`\n",
        "",
    ),
    ("a.md", "https://deploy:s3cr3t@git.acme.io mysql://app:p4ssw0rd@db.acme.io\n", ""),
    ("a.md", "socks://your-name:abcdef1234@eu1.acme.io\n", ""),
    ("a.txt", "http://localhost:3000?email=ann@acme.io |https://acme.io:8443|ann@acme.io|\n", ""),
    ("a.txt", "redis://:qwhzktnbrdgv<A1>@cache.acme.io\n", "url-password"),
    ("a.md", "It is _ghp_<36>_.\n", "credential"),
    ("a.txt", "next=token%3Dghp_<36>\n", "credential"),
    ("a.ipynb", "{\"source\": [\"API_TOKEN = \\\"<32>\\\"\"]}\n", "suspicious"),
    ("a.md", "ghp_<36> <!-- syntaur:allow secrets-->\n", ""),
];
