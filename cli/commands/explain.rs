use std::path::{Path, PathBuf};

use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::hosts::Host;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::store::fence::{Place, Purpose};
use syntaur_core::store::sessions::journal;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::paths::Resolver;
use syntaur_core::sys::platform;
use syntaur_hooks::context::{CallContext, Origin};
use syntaur_hooks::effects::{Action, Change, Effect, Effects, Extent, Operation};
use syntaur_hooks::guards::boundaries::Boundary;
use syntaur_hooks::guards::{Finding, Judgement};

use crate::app::App;
use crate::args;
use crate::output::{BOLD, DIM, GREEN, PLAIN, RED, Text, style_of_verdict};

#[derive(clap::Args, Debug)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// Explain a write to this file
    path: Option<PathBuf>,
    /// Explain this shell command, which is never run; `-` reads it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
}

#[derive(Serialize)]
struct Explanation<'a> {
    verdict: Verdict,
    claims: Vec<BindingClaim<'a>>,
    programs: Vec<String>,
    effects: Vec<Judged<'a>>,
    unchecked: bool,
    findings: &'a [Finding],
    /// What the fence would leave writable, if there would be one.
    fence: Option<Vec<Place>>,
}

#[derive(Serialize)]
struct BindingClaim<'a> {
    assignment: Option<String>,
    workspace: &'a Path,
    /// Whether the session holds it, rather than being in its folder.
    held: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    damage: Option<&'a String>,
}

#[derive(Serialize)]
struct Judged<'a> {
    operation: &'static str,
    path: std::borrow::Cow<'a, str>,
    extent: Extent,
    rule: &'static str,
    allowed: bool,
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let action = match args.path {
        Some(path) => Action::File {
            readings: vec![app.env.absolute(&path)],
            operation: Operation::Write(Change::Unknown),
        },
        None => Action::Shell(args::text_or_piped(args.command)?),
    };
    let origin = Origin {
        session_id: app.actor.session_id().map(str::to_owned),
        ..Origin::new(app.actor.host.unwrap_or(Host::Claude), app.env.cwd.clone())
    };
    let (state, resolver) = (StateDir::new(&app.env), Resolver::default());
    let context = CallContext::new(&app.env, &state, &resolver, &origin);
    let effects = Effects::of(&context, &action);
    let judgement = Judgement::of(&context, &effects);
    let boundary = Boundary::new(&context);
    let claims = context.bindings().iter().map(|binding| BindingClaim {
        assignment: binding.assignment.as_ref().ok().map(ToString::to_string),
        workspace: &binding.workspace,
        held: binding.is_held,
        damage: binding.assignment.as_ref().err(),
    });
    let explanation = Explanation {
        verdict: judgement.verdict(),
        claims: claims.collect(),
        programs: journal::bounded(effects.runs.iter().map(|run| &run.program)),
        effects: effects.files.iter().map(|effect| judged(&boundary, effect)).collect(),
        unchecked: effects.unchecked,
        findings: &judgement.findings,
        fence: syntaur_hooks::fence::around(&context)
            .filter(|_| platform::can_confine().is_ok())
            .map(|fence| {
                fence
                    .places
                    .into_iter()
                    .filter(|it| it.purpose != Purpose::Cache || it.path.exists())
                    .collect()
            }),
    };
    app.out.report(&explanation, || describe(&explanation, &judgement.message()));
    Ok(())
}

fn judged<'a>(boundary: &Boundary, effect: &'a Effect) -> Judged<'a> {
    let (rule, _) = boundary.judge(effect);
    Judged {
        operation: effect.operation.verb(),
        path: effect.path.to_string_lossy(),
        extent: effect.extent,
        rule: rule.id(),
        allowed: rule.allows(),
    }
}

fn by_purpose(places: &[Place]) -> impl Iterator<Item = String> {
    let purposes = [
        (Purpose::Workspace, "workspace"),
        (Purpose::Git, "git"),
        (Purpose::Allowed, "allowed"),
        (Purpose::Store, "store"),
        (Purpose::Temporary, "scratch"),
        (Purpose::Cache, "caches"),
    ];
    purposes.into_iter().filter_map(|(purpose, name)| {
        let paths = || places.iter().filter(|it| it.purpose == purpose).map(|it| &it.path);
        let outermost =
            paths().filter(|path| !paths().any(|other| other != *path && path.starts_with(other)));
        let shown: Vec<_> = outermost.map(|path| path.to_string_lossy()).collect();
        (!shown.is_empty()).then(|| format!("{name}: {}", shown.join(", ")))
    })
}

fn describe(explanation: &Explanation, message: &str) -> Text {
    let mut text = Text::default();
    let mut label = |name: &str, line: &str| {
        text.push(DIM, &format!("{name:10}")).line(line);
    };
    if explanation.claims.is_empty() {
        label("Claim", "none here, so there is no boundary");
    }
    for claim in &explanation.claims {
        let name = match &claim.assignment {
            Some(name) => name.clone(),
            None => format!("damaged ({})", claim.damage.map_or("", String::as_str)),
        };
        let how = if claim.held { "held by this session" } else { "of this folder" };
        label("Claim", &format!("{name} in {}, {how}", claim.workspace.display()));
    }
    if !explanation.programs.is_empty() {
        label("Runs", &explanation.programs.join(", "));
    }
    if explanation.effects.is_empty() {
        label("Effects", "no write is seen");
    }
    if explanation.unchecked {
        let rest = if explanation.fence.is_some() { "is left to the fence" } else { "passes" };
        label("Unchecked", &format!("it may write more than can be worked out; that part {rest}"));
        for places in explanation.fence.iter().flat_map(|all| by_purpose(all)) {
            label("Fence", &places);
        }
    }
    for effect in &explanation.effects {
        let extent = match effect.extent {
            Extent::Entry => "",
            Extent::Tree => " and all in it",
            Extent::Within => " (some files in it)",
            Extent::Prefix => "…",
        };
        text.push(DIM, if effect.operation == "write" { "Writes    " } else { "Removes   " });
        text.push(PLAIN, &format!("{}{extent}  ", effect.path));
        text.push(if effect.allowed { GREEN } else { RED }, effect.rule).line("");
    }
    let verdict = explanation.verdict;
    text.push(BOLD, "Verdict   ").push(style_of_verdict(verdict).bold(), verdict.id()).line("");
    text.indented(message);
    text
}
