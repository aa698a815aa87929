use syntaur_core::Result;
use syntaur_core::model::records::criteria::{self, Checkbox};
use syntaur_core::store::AssignmentFile;

use crate::app::App;
use crate::args::{self, Owner};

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
}

#[derive(clap::Args, Debug)]
struct Which {
    /// Each by its number, from 1, or by a part of its text
    #[arg(required = true)]
    criteria: Vec<String>,
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let (store, dir) = (app.store()?, args.owner.find(app)?);
    let set_done = |which: Which, done| {
        store.edit_assignment(&dir, |file| {
            which
                .criteria
                .iter()
                .try_for_each(|one| criteria::set_done(&mut file.document, one, done).map(drop))
        })
    };
    match args.action.unwrap_or(Action::List) {
        Action::List => {}
        Action::Add { text } => {
            let text = args::text_or_piped(text)?;
            store.edit_assignment(&dir, |file| criteria::add(&mut file.document, &text))?;
        }
        Action::Tick(which) => set_done(which, true)?,
        Action::Untick(which) => set_done(which, false)?,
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
