//! Programs that make, remove or relabel the files that they are given.

use super::Writes::{By, Named};
use super::{Program, row};
use crate::effects::{Change, Extent, Hazard, holes};
use crate::shell::Shell;
use crate::shell::disk::Kind;
use crate::shell::flow::Status;
use crate::shell::options::Options;
use crate::shell::targets::Link;

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("mkdir", "-m --mode", By(mkdir), &[("mkdir -p -m 700 src a/b", "write a/b")]),
    row("rm trash trash-put rmtrash", "", By(rm), &[
        ("rm -f -- -x link", "remove -x, remove link"),
        ("rm -rf src link/", "remove src/**, remove ../old/**"),
        ("trash -v src; grm a.txt", "remove src/**, remove a.txt"),
    ]),
    row("rmdir unlink", "", By(unlink), &[("rmdir empty", "remove empty")]),
    row("tee sponge", "", By(tee), &[("ls | tee -a x /dev/stderr y", "write x, write y")]),
    row("touch mkfifo", "-r -d -t --reference --date --time --mode", By(touch), &[
        ("touch -r ../old/a.rs x", "write x"),
    ]),
    row("chmod chown chgrp", "--reference --from", By(relabel), &[
        ("chmod -x a.txt", "write a.txt"),
        ("chmod -R u+w,go-w src", "write src/?"),
        ("chown --reference ../old me.txt", "write me.txt"),
    ]),
    row("truncate fallocate", "-s -r -l -o --size --reference --length --offset", By(overwrite), &[
        ("truncate -s 0 x", "write x"),
    ]),
    row("shred", "-n -s --iterations --size --random-source", By(overwrite), &[
        ("shred -n 1 a.txt", "write a.txt"),
    ]),
    row("dd", "", By(dd), &[("dd if=../old/a.rs of=x bs=1", "write x")]),
    row("mktemp", "-p --suffix", By(mktemp), &[
        ("touch \"$(mktemp -d)/x\"", "write /tmp/tmp.XXXXXXXXXX, write /tmp/tmp.XXXXXXXXXX/x"),
        ("mktemp -p ../old a.XXX", "write ../old/a.XXX"),
    ]),
    row("split csplit",
        "-l -b -n -a -C -f --lines --bytes --number --prefix --suffix-length --additional-suffix \
         -t --line-bytes --separator --digits --suffix-format",
        By(split), &[
        ("split -l 9 a.txt ../p-", "write ../p-…"),
    ]),
    row("iconv pandoc pg_dump base64 dot", "-o --output", Named("-o --output"), &[
        ("pandoc ../old/a.rs -o x", "write x"),
    ]),
    row("curl",
        "-o -D -c -H -d -X -u -A -w -F -T -b -e -m -x --output --output-dir --dump-header \
         --cookie-jar --header --data --data-raw --data-binary --request --user --max-time --retry \
         --url -C -E -K -r --trace --trace-ascii --stderr --etag-save --json --form \
         --data-urlencode --cookie --referer --proxy --user-agent --write-out --upload-file \
         --connect-timeout --retry-delay --max-redirs --continue-at --range --proto --cacert \
         --config",
        By(curl), &[
        ("curl -fsSLo ../x http://localhost/y", "write ../x"),
        ("curl --output-dir src -O http://localhost/y?z", "write src/y"),
        ("curl -d '-o x' -o - http://localhost/", ""),
    ]),
    row("wget",
        "-O -o -a -P -T -t -U -i --output-document --output-file --directory-prefix --header -A -R \
         -e -l -w --append-output --save-cookies --load-cookies --input-file --tries --timeout \
         --wait --level --user --password --user-agent --referer --post-data --accept --reject \
         --cut-dirs",
        By(wget), &[
        ("wget --tries 3 --save-cookies ../x http://localhost/y", "write ../x, write y"),
        ("wget -qO- http://localhost/y", ""),
        ("wget -P ../old http://localhost/y", "write ../old/y"),
    ]),
    row("chflags", "", By(relabel), &[("chflags -R nouchg src", "write src/?")]),
    row("xattr", "", By(xattr), &[
        ("xattr -d com.apple.quarantine a.txt; xattr -l ../x", "write a.txt"),
        ("xattr -cr src", "write src/?"),
    ]),
];

fn mkdir(shell: &mut Shell, options: &Options) {
    options.operands.iter().for_each(|dir| shell.make_dir(dir));
}

fn rm(shell: &mut Shell, options: &Options) {
    let is_trash = shell.program_name() != "rm";
    let is_recursive = is_trash || options.has("-r -R --recursive");
    for path in &options.operands {
        // Without -r, a folder that a glob took in is refused.
        let is_dir =
            || shell.locate(path).is_some_and(|path| shell.disk.kind_at(&path) == Kind::Dir);
        if is_recursive {
            if shell.disk.whole_folders.borrow().contains(*path) {
                let dir = shell.disk.resolve(&shell.absolute(&holes::dir_name(path)));
                shell.effects.hazards.extend(dir.map(Hazard::Empties));
            }
            shell.remove(path, Extent::Tree);
        } else if options.has("-d --dir") || !is_dir() {
            shell.remove(path, Extent::Entry);
        }
    }
}

fn unlink(shell: &mut Shell, options: &Options) {
    options.operands.iter().for_each(|path| shell.remove(path, Extent::Entry));
}

fn tee(shell: &mut Shell, options: &Options) {
    let text = shell.take_input();
    for path in &options.operands {
        shell.pour(path, &text, options.has("-a --append"));
    }
    shell.print(text);
}

fn touch(shell: &mut Shell, options: &Options) {
    let link = if options.has("-h --no-dereference") { Link::Replaced } else { Link::Followed };
    options.operands.iter().for_each(|path| shell.touch(path, link));
}

fn relabel(shell: &mut Shell, options: &Options) {
    // A mode such as `-x` looks like an option.
    let has_mode = options.has("--reference -r -w -x -X -s -t");
    for path in options.after(usize::from(!has_mode)) {
        let spares_target =
            options.has("-h") || options.has("-R --recursive") && shell.program_name() != "chmod";
        if spares_target
            && shell.locate(path).is_some_and(|at| shell.disk.kind_at(&at) == Kind::Link)
        {
            shell.touch(path, Link::Replaced);
        } else if options.has("-R --recursive") && shell.kind(path) == Some(Kind::Dir) {
            shell.write_within(path, Change::Metadata);
        } else {
            shell.touch(path, Link::Followed);
        }
    }
}

fn xattr(shell: &mut Shell, options: &Options) {
    // Each change has this many operands before its files.
    let changes = [("-c", 0), ("-d", 1), ("-w", 2)];
    let Some((_, skipped)) = changes.into_iter().find(|(flag, _)| options.has(flag)) else {
        return;
    };
    for path in options.after(skipped) {
        if options.has("-r") {
            shell.write_within(path, Change::Metadata);
        } else {
            shell.touch(path, Link::Followed);
        }
    }
}

fn overwrite(shell: &mut Shell, options: &Options) {
    for path in &options.operands {
        if options.value("-s --size") == Some("0") {
            shell.pour(path, &"".into(), false);
        } else {
            shell.write(path);
        }
    }
}

fn dd(shell: &mut Shell, options: &Options) {
    let only_copies = options
        .operands
        .iter()
        .all(|operand| ["if=", "of=", "bs=", "status="].iter().any(|key| operand.starts_with(key)));
    for path in options.operands.iter().filter_map(|operand| operand.strip_prefix("of=")) {
        if only_copies {
            let source = options.operands.iter().find_map(|operand| operand.strip_prefix("if="));
            let text = shell.input_from(source.as_slice());
            shell.pour(path, &text, false);
        } else {
            shell.write(path);
        }
    }
}

fn mktemp(shell: &mut Shell, options: &Options) {
    let template = options.operands.first().copied();
    let chosen = options.value("-p --tmpdir").filter(|dir| !dir.is_empty()).map(str::to_owned);
    let is_in_tmp = template.is_none() || options.has("-t --tmpdir");
    let dir =
        chosen.or_else(|| is_in_tmp.then(|| shell.text_of("TMPDIR").unwrap_or("/tmp".into())));
    let mut path = holes::join(dir.as_deref().unwrap_or("."), template.unwrap_or("tmp.XXXXXXXXXX"));
    while shell.kind(&path).is_some_and(|kind| kind != Kind::Missing) {
        path.push('X');
    }
    if !options.has("-u --dry-run") {
        if options.has("-d --directory") {
            shell.make_dir(&path);
        } else {
            shell.touch(&path, Link::Followed);
        }
    }
    shell.print(path + "\n");
    shell.status = Status::Ok;
}

fn split(shell: &mut Shell, options: &Options) {
    let operand = options.operands.get(1).copied().filter(|_| shell.program_name() == "split");
    let prefix = options.value("-f --prefix").or(operand).unwrap_or("x");
    shell.write(&format!("{prefix}{}", holes::ANY));
}

/// Writes the file at each URL into `dir`, under the name that the URL gives it.
fn download_into(shell: &mut Shell, dir: Option<&str>, options: &Options) {
    for url in options.operands.iter().filter(|url| url.contains("://") || !holes::is_known(url)) {
        let name = holes::base_name(url.split(['?', '#']).next().unwrap_or(url));
        shell.write(&holes::join(dir.unwrap_or("."), &name));
    }
}

fn curl(shell: &mut Shell, options: &Options) {
    let dir = options.value("--output-dir");
    shell.in_dir(dir, |shell| shell.write_named(options, "-o --output"));
    shell.write_named(
        options,
        "-D -c --dump-header --cookie-jar --trace --trace-ascii --stderr --etag-save",
    );
    if options.has("-O --remote-name --remote-name-all") {
        download_into(shell, dir, options);
    }
}

fn wget(shell: &mut Shell, options: &Options) {
    shell.write_named(
        options,
        "-O -o -a --output-document --output-file --append-output --save-cookies",
    );
    if !options.has("-O --output-document --spider") {
        download_into(shell, options.value("-P --directory-prefix"), options);
    }
}
