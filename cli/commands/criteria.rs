use syntaur_core::model::records::criteria::{self, Checkbox};
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::records::Pick;
use syntaur_core::store::AssignmentFile;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::{self, Owner};
use crate::output::Output;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    owner: Owner,
}

#[derive(clap::Subcommand, Debug)]
enum Action {
    /// List the criteria with their numbers (the default)
    List,
    /// Add a criterion
    Add {
        /// A result that someone else can check [default: standard input]
        #[arg(allow_hyphen_values = true, value_parser = args::text)]
        text: Option<String>,
    },
    /// Mark criteria as met
    Tick(Which),
    /// Mark criteria as not met
    Untick(Which),
    /// Remove criteria
    Remove(Which),
}

#[derive(clap::Args, Debug)]
struct Which {
    /// Each by its number, from 1, or by a part of its text
    #[arg(required = true)]
    criteria: Vec<String>,
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    match args.action {
        None | Some(Action::List) => Ok(vec![Effect::Read]),
        Some(Action::Add { .. } | Action::Tick(_) | Action::Untick(_)) => args.owner.recording(app),
        Some(Action::Remove(_)) => Ok(vec![Effect::Redefine(args.owner.find(app)?)]),
    }
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let (store, dir) = (app.store()?, args.owner.find(app)?);
    let set_done = |which: Which, done| {
        let picks = which.criteria.iter().map(|key| Pick { key: key.as_str(), seen: None });
        ops::records::tick(store, &dir, &picks.collect::<Vec<_>>(), done)
    };
    match args.action.unwrap_or(Action::List) {
        Action::List => {}
        Action::Add { text } => {
            let text = args::text_or_piped(text)?;
            ops::records::add_criterion(store, &dir, &text)?;
        }
        Action::Tick(which) => set_done(which, true)?,
        Action::Untick(which) => set_done(which, false)?,
        Action::Remove(which) => {
            for removed in ops::records::remove_criteria(store, &dir, &which.criteria)? {
                Output::note(&format!("removed: {}", removed.text));
            }
        }
    }
    let all = criteria::list(AssignmentFile::read(&dir)?.document.body());
    app.out.report(&all, || {
        if all.is_empty() {
            let flags = dir.as_flags();
            return format!("No criteria yet. Add one with `syntaur criteria add TEXT {flags}`.");
        }
        all.iter().map(line).collect::<Vec<_>>().join("\n")
    });
    Ok(())
}

pub fn line(criterion: &Checkbox) -> String {
    format!("{}. [{}] {}", criterion.number, if criterion.done { 'x' } else { ' ' }, criterion.text)
}
