//! `find` and `fd`. A search that leads to a write is tried on the disk, so that its tests count.

mod expression;
mod search;

use std::rc::Rc;

use self::expression::{Action, Reader, Test};
use self::search::Search;
use super::Writes::By;
use super::{Program, only_reads, picks_files, row};
use crate::effects::holes::{self, BELOW};
use crate::effects::{Extent, Operation};
use crate::shell::Shell;
use crate::shell::flow::{Status, turns};
use crate::shell::options::Options;
use crate::shell::stream::Stream;
use crate::shell::targets::Link;

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("find", "", By(find), &[
        ("find .. -name 'a.*' -not -path '*/old/*' -type f -delete", "remove a.txt"),
        (
            "find . -name src -prune -o \\( -name '*.rs' -o -iname 'A.TXT' \\) -exec touch {}.bak \
             \\;",
            "write a.txt.bak",
        ),
        ("find ../old -name '*.tmp' -delete", "remove ../old/?"),
        ("find ../old -mtime +7 -type f -exec cp -t src {} +", "write src/a.rs"),
        ("find src -name '*.rs' -execdir touch x \\;", "write src/x"),
        ("find src -type f -print0 | while read -d '' f; do rm \"$f\"; done", "remove src/main.rs"),
        (
            "find link -type l -delete; find ../old/ -name a.rs -delete",
            "remove link, remove ../old/a.rs",
        ),
        ("find ../old -mindepth 1 -delete", "remove ../old/**"),
        ("find .. -exec grep -l x {} + -fprint list", "write list"),
        ("find src -fprintf ../x -delete", "write ../x"),
        ("find ../old -name a.rs -exec grep -li x {} + | xargs rm", "remove ../old/a.rs"),
        ("find -x ../old -delete", "remove ../old/**"),
        ("find -dsE -f ../old src -name '*.rs' -delete", "remove ../old/a.rs, remove src/main.rs"),
    ]),
    row("fd fdfind", "-e -t -E -d --extension --type --exclude --max-depth", By(fd), &[
        ("fd -e log . ../old -x rm; fd x | xargs touch", "remove ../old/?, write ?"),
    ]),
];

fn find(shell: &mut Shell, options: &Options) {
    let mut args = options.all.iter().peekable();
    let (mut flags, mut roots) = (String::new(), Vec::new());
    // BSD's flags may be written together, and its `-f` names a root.
    let is_flags = |arg: &&String| {
        let letters = arg.strip_prefix('-').unwrap_or("?");
        letters.chars().all(|letter| "HLPEXdsxf-".contains(letter)) || letters.starts_with('O')
    };
    while let Some(arg) = args.next_if(is_flags) {
        flags += arg;
        roots.extend(args.next_if(|_| arg.ends_with('f')).cloned());
    }
    let is_root = |arg: &&String| !arg.starts_with(['-', '(', '!']);
    roots.extend(std::iter::from_fn(|| args.next_if(is_root)).cloned());
    if roots.is_empty() {
        roots.push(".".to_owned());
    }
    let mut reader = Reader::default();
    let mut test = reader.alternatives(&mut args, 0);
    if reader.actions.is_empty() {
        reader.actions.push(Action::Print);
        test = Test::All(vec![test, Test::Act(0, Status::Ok)]);
    }
    let depths = reader.min_depth..=reader.max_depth.unwrap_or(usize::MAX);
    let takes_all = !reader.is_selective
        && reader.max_depth.is_none()
        && reader.actions.len() == 1
        && !options.all.iter().any(|arg| arg == "d" || arg == "l");
    let follows_links = flags.contains('L') || options.all.iter().any(|arg| arg == "-follow");
    let follows_roots = follows_links || flags.contains('H');
    let search = Rc::new(Search {
        cwd: shell.scope.cwd.clone(),
        roots,
        follows_roots,
        follows_links,
        test,
        depths,
    });
    for (index, action) in reader.actions.into_iter().enumerate() {
        let listed = Rc::clone(&search);
        let listed = Stream::later(move |disk| Stream::lines(&listed.hits(disk, index)));
        match action {
            Action::Print => shell.print(listed),
            Action::PrintOther => shell.print(holes::UNKNOWN),
            Action::Save(file) => shell.write(&file),
            Action::Delete if takes_all => {
                for root in &search.roots {
                    shell.record(Operation::Remove, Extent::Tree, root, Link::Replaced);
                }
                shell.disk.is_disturbed = true;
            }
            Action::Delete => {
                for path in search.hits(&shell.disk, index) {
                    shell.remove(&path, Extent::Entry);
                }
            }
            Action::Run { command, .. } if command.first().is_none_or(|name| only_reads(name)) => {
                let lists = picks_files(&command);
                shell.print(if lists { listed.or_not() } else { holes::UNKNOWN.into() });
            }
            Action::Run { command, is_in_dir: true, .. } => {
                for path in turns(search.hits(&shell.disk, index)) {
                    let name = format!("./{}", holes::base_name(&path));
                    shell.in_dir(Some(&holes::dir_name(&path)), |shell| {
                        shell.for_each_item(&command, "{}", vec![name]);
                    });
                }
            }
            Action::Run { mut command, is_batch: true, .. } => {
                command.pop();
                command.extend(search.hits(&shell.disk, index));
                shell.in_subshell(|shell| shell.execute(&command));
            }
            Action::Run { command, .. } => {
                shell.for_each_item(&command, "{}", search.hits(&shell.disk, index));
            }
        }
    }
}

fn fd(shell: &mut Shell, options: &Options) {
    let at = options
        .all
        .iter()
        .position(|arg| ["-x", "-X", "--exec", "--exec-batch"].contains(&arg.as_str()));
    let (search, command) = options.all.split_at(at.unwrap_or(options.all.len()));
    let search = Options::parse(search, TABLE[1].valued);
    let roots = Some(search.after(1)).filter(|roots| !roots.is_empty()).unwrap_or(&["."]);
    let found: Vec<_> =
        roots.iter().map(|root| format!("{}/{BELOW}", root.trim_end_matches('/'))).collect();
    let mut command = command.get(1..).unwrap_or_default().to_vec();
    if command.is_empty() {
        return shell.print(Stream::lines(&found));
    }
    if !command.iter().any(|arg| arg.contains('{')) {
        command.push("{}".to_owned());
    }
    shell.for_each_item(&command, "{}", found);
}
