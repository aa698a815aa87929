//! Archivers and compressors.

use super::Writes::By;
use super::{Program, row};
use crate::effects::{Change, Extent};
use crate::shell::Shell;
use crate::shell::options::Options;

const TAR_VALUED: &str = "-f -C -T -X -I -b --file --directory --exclude --files-from --transform \
    --strip-components --exclude-from --format --owner --group --mode --mtime --newer \
    --newer-mtime --sort --use-compress-program";

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("tar bsdtar", TAR_VALUED, By(tar), &[
        ("tar czf ../x.tgz -C ../old .", "write ../x.tgz"),
        ("tar -xzf ../x.tgz -C src", "write src/?"),
        ("tar xfC x.tar ../old", "write ../old/?"),
        ("tar tf ../x.tar; tar -xOf x.tar; tar cf - src", ""),
    ]),
    row("zip", "-b -n -t -P -O --out", By(zip), &[("zip -qr ../x src -x '*.o'", "write ../x.zip")]),
    row("unzip", "-d -P", By(unzip), &[
        ("unzip -o x.zip -d ../old", "write ../old/?"),
        ("cd ..; unzip -l x.zip", ""),
    ]),
    row("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd",
        "-S -o -T --suffix --threads", By(compress), &[
        ("gzip -9 a.txt", "write a.txt.gz, remove a.txt"),
        ("gunzip -k ../x.gz", "write ../x"),
        ("xz -dc ../x.xz", ""),
    ]),
];

fn tar(shell: &mut Shell, options: &Options) {
    // In the old style the letters come first, and their values follow in the same order.
    let mut rest = options.all.iter().cloned();
    let mut args = Vec::new();
    if let Some(letters) = options.all.first().filter(|first| !first.starts_with('-')) {
        rest.next();
        for letter in letters.chars() {
            args.push(format!("-{letter}"));
            if "fCTXIb".contains(letter) {
                args.extend(rest.next());
            }
        }
    }
    args.extend(rest);
    let options = Options::parse(&args, TAR_VALUED);
    let dir = options.value("-C --directory");
    if options.has("-x --extract --get") && !options.has("-O --to-stdout") {
        let top = options.value("--one-top-level").filter(|top| !top.is_empty());
        shell.in_dir(dir, |shell| shell.write_within(top.unwrap_or("."), Change::Unknown));
    } else if options.has("-c -r -u -A --create --append --update --delete") {
        shell.write_named(&options, "-f --file");
        if options.has("--remove-files") {
            shell.in_dir(dir, |shell| {
                options.operands.iter().for_each(|path| shell.remove(path, Extent::Tree));
            });
        }
    }
}

fn zip(shell: &mut Shell, options: &Options) {
    let only_lists = options.all.iter().any(|arg| arg == "-sf")
        || options.has("-T") && options.operands.len() == 1;
    let archive = options.value("-O --out").or(options.operands.first().copied());
    let Some(archive) = archive.filter(|archive| *archive != "-" && !only_lists) else { return };
    let has_extension = std::path::Path::new(archive).extension().is_some();
    shell.write(&format!("{archive}{}", if has_extension { "" } else { ".zip" }));
    if options.has("-m --move") {
        options.after(1).iter().for_each(|path| shell.remove(path, Extent::Tree));
    }
}

fn unzip(shell: &mut Shell, options: &Options) {
    if !options.has("-l -p -t -v -c -z -Z") && !options.operands.is_empty() {
        shell.write_within(options.value("-d").unwrap_or("."), Change::Unknown);
    }
}

fn compress(shell: &mut Shell, options: &Options) {
    if options.has("-c -l -t --stdout --to-stdout --list --test") {
        return;
    }
    let name = shell.program_name();
    let extension = [("bz", "bz2"), ("bun", "bz2"), ("g", "gz"), ("zst", "zst"), ("unzst", "zst")]
        .into_iter()
        .find_map(|(start, extension)| name.starts_with(start).then_some(extension))
        .unwrap_or("xz");
    let expands = name.contains("un") || options.has("-d --decompress");
    for file in options.operands.iter().filter(|file| **file != "-") {
        let expanded = file.rsplit_once('.').filter(|_| expands).map(|(stem, _)| stem);
        match options.value("-o").or(expanded) {
            Some(output) => shell.write(output),
            None => shell.write(&format!("{file}.{extension}")),
        }
        if !options.has("-k --keep") && extension != "zst" {
            shell.remove(file, Extent::Entry);
        }
    }
}
