//! Programs that make a file system, on a disk or in an image file.

use super::Writes::By;
use super::{Program, row};
use crate::effects::{Hazard, holes};
use crate::shell::Shell;
use crate::shell::options::Options;

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("mkfs mke2fs mkswap wipefs", "-t -L -b", By(mkfs), &[
        ("mkfs.ext4 disk.img", "write disk.img"),
    ]),
    row("newfs", "-v", By(newfs), &[("newfs_hfs -v Data.1 disk.img", "write disk.img")]),
    row("diskutil", "", By(diskutil), &[("diskutil list", "")]),
];

const ERASING: &str = "erasedisk erasevolume reformat partitiondisk zerodisk randomdisk \
    secureerase deletecontainer deletevolume deletevolumegroup";

fn mkfs(shell: &mut Shell, options: &Options) {
    let only_looks = shell.program_name() == "wipefs" && !options.has("-a --all -o --offset");
    let named = options.operands.iter().find(|operand| operand.contains(['/', '.']));
    if let Some(target) = named.or(options.operands.first()).filter(|_| !only_looks) {
        format(shell, target);
    }
}

/// A disk that is not known is most often one in memory, from `$(hdiutil attach ram://...)`.
fn newfs(shell: &mut Shell, options: &Options) {
    match options.operands.last().filter(|_| !options.has("-N")) {
        Some(target) if holes::is_known(target) => format(shell, target),
        Some(_) => shell.lose_sight(),
        None => {}
    }
}

fn format(shell: &mut Shell, target: &str) {
    let is_image = target.contains(['/', '.']) && !shell.absolute(target).starts_with("/dev/");
    if is_image && holes::is_known(target) {
        shell.write(target);
    } else {
        shell.effects.hazards.push(Hazard::Format);
    }
}

/// Its verbs are taken in any case.
fn diskutil(shell: &mut Shell, options: &Options) {
    let words: Vec<_> = options.operands.iter().map(|word| word.to_lowercase()).collect();
    let is_prefix = |word: &&String| ["quiet", "apfs", "ap"].contains(&word.as_str());
    let mut words = words.iter().skip_while(is_prefix);
    let Some(verb) = words.next() else { return };
    let (has_target, mut rest) = (words.clone().next().is_some(), words);
    if ERASING.split(' ').any(|known| known == verb)
        && has_target
        && rest.all(|word| holes::is_known(word) && word != "freespace")
    {
        shell.effects.hazards.push(Hazard::Format);
    } else if !verb.starts_with("list") && !verb.starts_with("info") {
        shell.lose_sight();
    }
}
