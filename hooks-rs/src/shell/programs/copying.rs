//! Programs that take sources and a destination.

use std::path::{Path, PathBuf};

use super::Writes::By;
use super::{Program, row};
use crate::effects::{Change, Extent, Operation, holes};
use crate::shell::Shell;
use crate::shell::disk::{Entry, Kind};
use crate::shell::flow::Status;
use crate::shell::options::Options;
use crate::shell::targets::Link;
use crate::shell::words::pattern::Pattern;

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("cp gcp", "-t -S --target-directory --suffix --no-preserve --sparse", By(cp), &[
        ("OSTYPE=darwin; cp -R ../old/ src", "write src/**"),
        ("OSTYPE=darwin; gcp -R ../old/ src; cp -cR src/. x", "write src/old/**, write x/**"),
        ("cp ../old/a.rs src", "write src/a.rs"),
        ("cp -t link a.txt", "write ../old/a.txt"),
        ("cp -r src new; cp -r src new", "write new/**, write new/src/**"),
        ("cp -a ../old/. src", "write src/**"),
        ("cp --parents src/main.rs ../old", "write ../old/src/main.rs"),
        ("cp -n src/main.rs a.txt", ""),
    ]),
    row("mv", "-t -S --target-directory --suffix", By(mv), &[
        ("mv a.txt src", "write src/a.txt, remove a.txt"),
        ("mv src ../new", "write ../new/**, remove src/**"),
        ("mv -T a.txt link", "write link, remove a.txt"),
    ]),
    row("install",
        "-t -S -m -o -g --target-directory --suffix --mode --owner --group", By(install), &[
        ("install -D -m 755 a.txt bin/tool", "write bin/tool"),
        ("install -d src ../a ../b", "write ../a, write ../b"),
    ]),
    row("ln", "-t -S --target-directory --suffix", By(ln), &[
        ("ln -s ../old/a.rs", "write a.rs"),
        ("ln -sfn src link", "write link"),
        ("ln -sf $PWD/a.txt link", "write ../old/a.txt"),
        ("ln -s ../old new && touch new/x", "write new, write ../old/x"),
    ]),
    row("ditto", "--arch --bom --zlibCompressionLevel", By(ditto), &[
        ("ditto src ../old; ditto a.txt ../old", "write ../old/**, write ../old/a.txt"),
        ("ditto -c -k --keepParent src ../x.zip", "write ../x.zip"),
        ("ditto -xk ../x.zip src", "write src/?"),
    ]),
    row("scp", "-i -o -P -F -J -l -c", By(rsync), &[
        ("scp -P 22 host:a.txt ../old; scp a.txt host:", "write ../old/a.txt"),
    ]),
    row("rsync",
        "-e -f -T --rsh --exclude --include --filter --exclude-from --include-from --files-from \
         --chmod --chown --log-file --link-dest --compare-dest --copy-dest --backup-dir --suffix \
         --max-size --min-size --bwlimit --timeout",
        By(rsync), &[
        ("rsync -a --exclude target ../old/ src/", "write src/?"),
        ("rsync -a --delete --exclude '*.rs' ../old/ src/", "write src/?"),
        ("rsync -a --delete ../old/ src/", "remove src/main.rs/**, write src/**"),
        ("rsync -a src ../new", "write ../new/src/**"),
        ("rsync -avin src/ ../old; rsync -a src host:/srv", ""),
        ("rsync --remove-source-files ../old/a.rs .", "write a.rs, remove ../old/a.rs"),
    ]),
];

/// Pairs each source with the path that it gets.
fn pairs<'o>(shell: &Shell, options: &Options<'o>) -> Vec<(&'o str, String)> {
    let chosen = options.value("-t --target-directory");
    let (destination, sources) = match (chosen, options.operands.split_last()) {
        (Some(dir), _) => (dir, &options.operands[..]),
        (None, Some((last, sources))) => (*last, sources),
        (None, None) => return Vec::new(),
    };
    let is_link =
        || shell.locate(destination).is_some_and(|at| shell.disk.kind_at(&at) == Kind::Link);
    let is_name = options.has("-T --no-target-directory")
        || shell.program_name() == "ln" && options.has("-n -h --no-dereference") && is_link();
    let is_folder = chosen.is_some()
        || sources.len() > 1
        || !is_name
            && match shell.kind(destination) {
                Some(Kind::Missing) => {
                    destination.ends_with('/')
                        && sources.iter().all(|source| shell.kind(source) != Some(Kind::Dir))
                }
                Some(kind) => kind == Kind::Dir,
                None => destination.ends_with('/'),
            };
    let path_for = |source: &str| match is_folder {
        true if options.has("--parents") => format!("{destination}/{source}"),
        true => format!("{}/{}", destination.trim_end_matches('/'), holes::base_name(source)),
        false => destination.trim_end_matches('/').to_owned(),
    };
    let is_spared = |to: &str| {
        options.has("-n --no-clobber")
            && shell.program_name() != "ln"
            && shell.kind(to) == Some(Kind::File)
    };
    sources
        .iter()
        .map(|source| (*source, path_for(source)))
        .filter(|(_, to)| !is_spared(to))
        .collect()
}

/// Records a copy or a move of `from` to `to`. `from` is `None` if the source is not known.
fn transfer(shell: &mut Shell, from: Option<PathBuf>, to: &str, link: Link, is_move: bool) {
    let kind = from.as_deref().map(|from| shell.disk.kind_at(from));
    let entry = match from.as_deref().and_then(Path::to_str).filter(|_| !is_move) {
        Some(stream @ ("/dev/stdin" | "/dev/null")) => {
            Some(Entry::File(shell.input_from(&[stream])))
        }
        _ => from.map(|from| shell.disk.entry(&from)),
    };
    let change = match &entry {
        Some(Entry::Copy(real)) if kind != Some(Kind::Missing) => {
            Change::Copy { from: real.clone(), is_move }
        }
        Some(Entry::File(text)) => text.as_change(&shell.disk),
        _ => Change::Unknown,
    };
    let entry = match entry {
        Some(Entry::Copy(real)) if kind == Some(Kind::Link) => {
            real.read_link().ok().map(Entry::Link)
        }
        entry => entry.filter(|_| kind != Some(Kind::Missing)),
    };
    if kind != Some(Kind::Dir) {
        let entry = entry.unwrap_or(Entry::File(holes::UNKNOWN.into()));
        return shell.write_entry(to, change, link, entry);
    }
    if let Some(resolved) = shell.record(Operation::Write(change), Extent::Tree, to, link) {
        // The picture holds neither a merge of two folders nor the command's changes to the source.
        shell.disk.is_disturbed = true;
        if shell.disk.kind_at(&resolved) == Kind::Missing {
            shell.disk.set(&resolved, entry.unwrap_or(Entry::NewDir));
        }
    }
}

fn cp(shell: &mut Shell, options: &Options) {
    let is_recursive = options.has("-r -R -a --recursive --archive");
    let link = if options.has("--remove-destination -s -l -b --backup") {
        Link::Replaced
    } else {
        Link::Followed
    };
    // BSD's cp takes a slash at the end to mean the folder's contents.
    let is_bsd = is_recursive && shell.program_name() == "cp" && shell.has_bsd_tools();
    for (source, to) in pairs(shell, options) {
        let to = match options.operands.last() {
            Some(destination) if is_bsd && source.ends_with('/') => (*destination).to_owned(),
            _ => to,
        };
        let keeps_links =
            (is_recursive || options.has("-P -d")) && !options.has("-L -H --dereference");
        let from = if keeps_links {
            shell.locate(source)
        } else {
            shell.disk.resolve(&shell.absolute(source))
        };
        match from.as_deref().map(|from| shell.disk.kind_at(from)) {
            Some(Kind::Dir) if !is_recursive => {}
            Some(Kind::Dir) if options.has("-n --no-clobber -u --update") => {
                shell.write_within(&to, Change::Unknown);
            }
            _ => transfer(shell, from, &to, link, false),
        }
    }
}

/// A folder's contents are merged into the destination, and an archive takes the place of either.
fn ditto(shell: &mut Shell, options: &Options) {
    let [_, .., destination] = options.operands[..] else { return };
    if options.has("-c") {
        return shell.write(if destination == "-" { "/dev/stdout" } else { destination });
    } else if options.has("-x") {
        return shell.write_within(destination, Change::Unknown);
    }
    for (source, to) in pairs(shell, options) {
        let to = if shell.kind(source) == Some(Kind::Dir) { destination } else { &to };
        transfer(shell, shell.disk.resolve(&shell.absolute(source)), to, Link::Followed, false);
    }
}

fn mv(shell: &mut Shell, options: &Options) {
    for (source, to) in pairs(shell, options) {
        let source = source.trim_end_matches('/');
        let from = shell.locate(source);
        let is_dir = from.as_deref().is_some_and(|from| shell.disk.kind_at(from) == Kind::Dir);
        transfer(shell, from, &to, Link::Replaced, true);
        shell.remove(source, if is_dir { Extent::Tree } else { Extent::Entry });
    }
}

fn install(shell: &mut Shell, options: &Options) {
    if options.has("-d --directory") {
        return options.operands.iter().for_each(|dir| shell.make_dir(dir));
    }
    for (source, to) in pairs(shell, options) {
        transfer(shell, shell.disk.resolve(&shell.absolute(source)), &to, Link::Replaced, false);
    }
}

fn ln(shell: &mut Shell, options: &Options) {
    let links = match options.operands[..] {
        [only] if !options.has("-t --target-directory") => vec![(only, holes::base_name(only))],
        _ => pairs(shell, options),
    };
    for (target, name) in links {
        let is_from_here = options.has("-r --relative") || !options.has("-s --symbolic");
        let target = if is_from_here { shell.absolute(target) } else { target.to_owned() };
        let entry =
            if holes::is_known(&target) { Entry::Link(target.into()) } else { Entry::NewDir };
        shell.write_entry(&name, Change::Unknown, Link::Replaced, entry);
    }
}

fn rsync(shell: &mut Shell, options: &Options) {
    let is_remote = |path: &str| path.split('/').next().is_some_and(|first| first.contains(':'));
    shell.write_named(options, "--log-file");
    let Some((destination, sources)) = options.operands.split_last() else { return };
    if options.has("-n --dry-run --list-only") {
        return;
    }
    // With filters, which files go is not known.
    let is_filtered = options.has(
        "--exclude --include --filter -f --exclude-from --files-from --ignore-existing --existing \
         -u --update",
    );
    for source in sources {
        let from = shell.disk.resolve(&shell.absolute(source)).filter(|_| !is_remote(source));
        let is_dir = from.as_deref().is_some_and(|from| shell.disk.kind_at(from) == Kind::Dir);
        let is_into = is_dir
            || sources.len() > 1
            || destination.ends_with('/')
            || shell.kind(destination) == Some(Kind::Dir);
        let name = if source.ends_with('/') {
            ".".to_owned()
        } else {
            holes::base_name(source.rsplit(':').next().unwrap_or(source))
        };
        let to = if is_into { format!("{destination}/{name}") } else { (*destination).to_owned() };
        let deletes = options.all.iter().any(|arg| arg.starts_with("--delete"));
        if is_dir && deletes && !is_remote(destination) {
            remove_surplus(shell, options, source, &to);
        }
        if is_remote(destination) {
            shell.effects.unchecked = true;
        } else if is_dir && is_filtered {
            shell.write_within(&to, Change::Unknown);
        } else {
            transfer(shell, from, &to, Link::Replaced, false);
        }
        if options.has("--remove-source-files") && !is_remote(source) {
            shell.remove(source, if is_dir { Extent::Within } else { Extent::Entry });
        }
    }
}

/// Removes what `destination` has and `source` has not, as `rsync --delete` does.
fn remove_surplus(shell: &mut Shell, options: &Options, source: &str, destination: &str) {
    let list = |dir| shell.disk.list(&shell.absolute(dir));
    let (Some(kept), Some(present)) = (list(source), list(destination)) else { return };
    let excluded: Vec<_> = options
        .values("--exclude")
        .map(|name| Pattern::new(name.trim_start_matches('/').split('/').next().unwrap_or(name)))
        .collect();
    for name in present.keys().filter(|name| !kept.contains_key(*name)) {
        let may_be_spared = options.has("--filter -f --exclude-from --files-from")
            || excluded
                .iter()
                .any(|pattern| pattern.test(name, &shell.disk.budget) != Status::Failed);
        if !may_be_spared {
            shell.remove(&format!("{destination}/{name}"), Extent::Tree);
        }
    }
}
