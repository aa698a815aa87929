//! What each command would do. The match is exhaustive, so a new command cannot be forgotten.

#[cfg(test)]
mod tests;

use syntaur_core::model::lifecycle::Verb;
use syntaur_core::ops::authority::{Effect, Privilege};
use syntaur_core::sys::paths;
use syntaur_core::{Result, ops};

use super::{
    Command, allow, assign, check, comment, criteria, doctor, edit, grab, guards, init, merge,
    plan, prune, release, restore, setup_adapter, trust, undo, uninstall,
};
use crate::App;

pub fn of(app: &App, command: &Command) -> Vec<Effect> {
    // A command that cannot find its subject changes nothing, and says best what is wrong.
    let mut effects = declared(app, command).unwrap_or_default();
    if let Some(folder) = &app.missions_dir
        && effects != [Effect::Read]
    {
        effects.push(Effect::UseMissions(paths::resolve(&app.env.absolute(folder))));
    }
    effects
}

fn declared(app: &App, command: &Command) -> Result<Vec<Effect>> {
    let only = |effect| Ok(vec![effect]);
    match command {
        Command::Attention(_)
        | Command::AuditContext(_)
        | Command::Brief(_)
        | Command::Completions(_)
        | Command::Demo(_)
        | Command::Diff(_)
        | Command::Explain(_)
        | Command::Judge
        | Command::List(_)
        | Command::ListPlaybooks
        | Command::Log(_)
        | Command::Search(_)
        | Command::Sessions(_)
        | Command::Show(_)
        | Command::Status(_)
        | Command::Usage(_) => only(Effect::Read),
        Command::Deliver(_) | Command::Rebuild(_) | Command::TrackServer(_) => only(Effect::Upkeep),
        Command::CreateMission(_) | Command::CreateAssignment(_) => only(Effect::Create),

        Command::Grab(args) => grab::effects(app, args),
        Command::Release(args) => only(release::effect(app, args)),
        Command::Allow(args) => allow::effects(app, args),
        Command::Assign(args) => assign::effects(app, args),
        Command::Start(args) => args.effects(app),
        Command::Review(args) => args.effects(app, Verb::Review),
        Command::Complete(args) => args.effects(app, Verb::Complete),
        Command::Block(args) => args.effects(app, Verb::Block),
        Command::Unblock(args) => args.effects(app, Verb::Unblock),
        Command::Fail(args) => args.effects(app, Verb::Fail),
        Command::Reopen(args) => args.effects(app, Verb::Reopen),
        Command::Cancel(args) => args.effects(app, Verb::Cancel),
        Command::Comment(args) => comment::effects(app, args),
        Command::Merge(args) => merge::effects(app, args),
        Command::Run(args) => Ok(vec![super::run::effect(args)]),
        Command::Undo(args) => undo::effects(app, args),

        Command::Progress(args) => args.owner.recording(app),
        Command::Ask(args) => args.owner.recording(app),
        Command::Handoff(args) => args.owner.recording(app),
        Command::Decision(args) => args.owner.recording(app),
        Command::Plan(args) => plan::effects(app, args),
        Command::Criteria(args) => criteria::effects(app, args),
        Command::Edit(args) => edit::effects(app, args),
        Command::Restore(args) => restore::effects(app, args),
        Command::Answer(args) => only(Effect::Answer(args.owner.find(app)?)),
        Command::Memory(args) => args.common.effects(app),
        Command::Resource(args) => args.common.effects(app),

        Command::Archive(_) | Command::Unarchive(_) => only(ops::fields::ARCHIVING),
        Command::CreatePlaybook(_) => only(ops::playbooks::CHANGING),
        Command::Relocate(_) => only(ops::relocation::RELOCATING),
        Command::Prune(args) => only(prune::effect(args)),
        Command::TrackSession(args) => {
            only(ops::sessions::effect_of_tracking(&app.actor, args.session_id.as_deref()))
        }

        Command::Init(args) => only(init::effect(args)),
        Command::Setup(args) => only(args.consent.effect_of_installing()),
        Command::InstallPlugin(args) => only(args.consent.effect_of_installing()),
        Command::InstallCodexPlugin(args) => only(args.common.consent.effect_of_installing()),
        Command::SetupAdapter(args) => only(setup_adapter::effect(args)),
        Command::Uninstall(args) => only(uninstall::effect(args)),
        Command::Doctor(args) => only(doctor::effect(args)),
        Command::Guards(args) => only(guards::effect(args)),
        Command::Check(args) => Ok(check::effects(app, args)),
        Command::Trust(args) => only(trust::effect(args)),
        Command::Dashboard(_) => only(Effect::Privileged(Privilege::Dashboard)),
    }
}
