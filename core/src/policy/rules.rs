//! The user's own checks, as data, and the ready-made ones.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::file::{List, checked};
use super::{Globs, Level, Pattern};
use crate::format::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// Each line that a call adds to a file.
    #[serde(alias = "text", alias = "added-text")]
    Added,
    /// The path of a new file, relative to the project.
    #[serde(alias = "filename", alias = "file-name")]
    Path,
    /// Commit messages, tags, branch names and pull requests.
    Git,
    /// Each program that a shell command runs, with its arguments.
    Command,
}

#[derive(Debug, JsonSchema)]
#[schemars(with = "Written")]
pub struct Rule {
    pub id: String,
    pub paths: Globs,
    pub exclude: Globs,
    pub targets: Vec<Target>,
    pub pattern: Pattern,
    pub unless: Option<Pattern>,
    pub level: Level,
    pub message: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Rule")]
struct Written {
    /// Names the rule in findings and in `syntaur:allow` comments.
    id: Option<String>,
    /// A ready-made rule to start from.
    #[serde(rename = "use")]
    #[schemars(extend("enum" = READY_MADE.iter().map(|rule| rule.id).collect::<Vec<_>>()))]
    base: Option<String>,
    /// The files that it applies to; all, if left out.
    paths: Globs,
    exclude: Globs,
    /// What it looks at; `added`, if left out.
    target: List<Target>,
    pattern: Option<Pattern>,
    /// Words or phrases to find in any letter case, in place of a pattern.
    terms: List<String>,
    /// Lets a line through that matches this too.
    unless: Option<Pattern>,
    /// `warn`, if left out.
    level: Option<Level>,
    /// What the agent should do instead.
    message: Option<String>,
}

pub struct ReadyMade {
    pub id: &'static str,
    paths: &'static [&'static str],
    pub targets: &'static [Target],
    pattern: &'static str,
    unless: &'static str,
    pub message: &'static str,
    pub flags: &'static [&'static str],
    pub ignores: &'static [&'static str],
}

const PROSE: &[&str] = &["*.md", "*.mdx", "*.rst", "*.txt"];

pub const READY_MADE: &[ReadyMade] = &[
    ReadyMade {
        id: "forbidden-terms",
        paths: &[],
        targets: &[Target::Added, Target::Git],
        pattern: "",
        unless: "",
        message: "That term is internal. Say what changed and why, in the project's own words.",
        // These examples assume the terms `phase 2` and `C++`.
        flags: &["Finish Phase 2", "port it to c++."],
        ignores: &["a biphase 2 signal", "phase 20", "C+"],
    },
    ReadyMade {
        id: "numeric-prefixes",
        paths: &[],
        targets: &[Target::Path],
        pattern: r"(^|/)0\d[-_][A-Za-z][^/]*$",
        unless: r"(?i)(^|/)(phases|steps|chapters|lessons|migrations|patches|adr|decisions|[^/]+\.d)/",
        message: "A number promises an order that these files do not have. Leave it out.",
        flags: &["00-overview.md", "docs/01_setup.md"],
        ignores: &[
            "db/migrations/01_users.sql",
            "2027-01-01-notes.md",
            "conf.d/00-base.conf",
            "404.html",
        ],
    },
    ReadyMade {
        id: "scratch-naming",
        paths: &["scratch", ".scratch"],
        targets: &[Target::Path],
        pattern: ".",
        unless: r"/[a-z0-9]+(-[a-z0-9]+)*-(notes|draft|plan|research|log|todo)\.\w+$",
        message: "Name a scratch file TOPIC-PURPOSE, the purpose being notes, draft, plan, research, log or todo.",
        flags: &["scratch/tmp.md", ".scratch/Auth Notes.md"],
        ignores: &["scratch/token-refresh-notes.md", "src/tmp.md"],
    },
    ReadyMade {
        id: "hedging",
        paths: PROSE,
        targets: &[Target::Added, Target::Git],
        pattern: r"(?i)\b(should (probably|hopefully|work)|might work|may or may not|hopefully|i (think|believe|guess)|seems to work|probably (fine|works))\b",
        unless: r"^\s*>",
        message: "Find out, and say what is so; or say plainly what is not known.",
        flags: &["This should work now.", "I think the cache is stale."],
        ignores: &["The worker may retry twice.", "> I think so", "Callers should workshop it."],
    },
    ReadyMade {
        id: "completion-claims",
        paths: PROSE,
        targets: &[Target::Added, Target::Git],
        pattern: r"(?i)\b(all (the )?tests (now )?pass|fully (tested|implemented|working)|production[- ]ready|100% (complete|working)|works perfectly|everything works)",
        unless: r"(?i)`[^`]+`|https?://|\d+ (tests|passed)|\b(not|until|when|once|if|sure|ensure)\b",
        message: "Give the evidence on the same line: the command that you ran, or its count.",
        flags: &["All tests pass.", "The parser is production-ready."],
        ignores: &[
            "All tests pass (`cargo test`, 212 tests).",
            "Make sure all tests pass.",
            "It is not production ready.",
        ],
    },
];

impl TryFrom<Written> for Rule {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let base = written.base.as_deref().map(ready_made).transpose()?;
        let inherited = |get: fn(&ReadyMade) -> &'static str| {
            base.map(get).filter(|text| !text.is_empty()).map(Pattern::sound)
        };
        let pattern = match written.pattern {
            Some(pattern) => Some(pattern),
            None if written.terms.0.is_empty() => inherited(|base| base.pattern),
            None => Some(any_of(&written.terms.0)?),
        };
        let targets = Some(written.target.0).filter(|targets| !targets.is_empty());
        Ok(Self {
            id: written.id.or(written.base).unwrap_or_else(|| "custom".into()),
            paths: match base {
                Some(base) if written.paths.is_empty() => Globs::new(base.paths)?,
                _ => written.paths,
            },
            exclude: written.exclude,
            targets: targets
                .unwrap_or_else(|| base.map_or(&[Target::Added][..], |base| base.targets).to_vec()),
            pattern: pattern.ok_or("a rule needs a `pattern`, or a list of `terms`")?,
            unless: written.unless.or_else(|| inherited(|base| base.unless)),
            level: written.level.unwrap_or(Level::Warn),
            message: written.message.or(base.map(|base| base.message.into())).unwrap_or_default(),
        })
    }
}

fn ready_made(id: &str) -> Result<&'static ReadyMade, String> {
    READY_MADE.iter().find(|rule| rule.id == id).ok_or_else(|| {
        let ids = || READY_MADE.iter().map(|rule| rule.id);
        let hint = names::did_you_mean(id, ids())
            .unwrap_or_else(|| format!("they are {}", ids().collect::<Vec<_>>().join(", ")));
        format!("there is no ready-made rule `{id}`; {hint}")
    })
}

/// Makes a pattern for the letter in either case. The engine's own `(?i)` knows only ASCII.
fn either_case(letter: char) -> String {
    if letter.is_ascii() {
        regex_lite::escape(&letter.to_string())
    } else {
        format!("(?:{}|{letter}|{})", letter.to_lowercase(), letter.to_uppercase())
    }
}

fn any_of(terms: &[String]) -> Result<Pattern, String> {
    let edge = |letter: Option<char>| {
        if letter.is_some_and(|letter| letter.is_ascii_alphanumeric()) { r"\b" } else { "" }
    };
    let whole = |term: &String| {
        format!(
            "{}{}{}",
            edge(term.chars().next()),
            term.chars().map(either_case).collect::<String>(),
            edge(term.chars().last())
        )
    };
    if terms.iter().any(|term| term.trim().is_empty()) {
        return Err("a term cannot be empty".into());
    }
    Pattern::new(&format!("(?i){}", terms.iter().map(whole).collect::<Vec<_>>().join("|")))
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked::<Written, _, _>(deserializer, Some("use"))
    }
}
