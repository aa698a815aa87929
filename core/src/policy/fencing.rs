//! When the fence applies, and how its work shows in a program's output.

use std::path::{Path, PathBuf};

use super::{Guard, Level, Policy};

/// These need to gain privileges or to mount, and the kernel allows neither inside a fence.
const BROKEN_BY_A_FENCE: &str = "sudo sudoedit su doas pkexec run0 newgrp sg crontab at mount umount \
    fusermount fusermount3 sshfs bwrap firejail nsjail unshare nsenter chroot podman podman-compose \
    buildah toolbox distrobox apptainer singularity flatpak snap bazel bazelisk claude codex srt";

/// How programs word a write that the kernel refused. A link into the fence fails as the last does.
pub const REFUSALS: [&str; 5] =
    ["ermission denied", "EACCES", "os error 13", "AccessDenied", "cross-device link"];

pub fn breaks_in_a_fence(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or(program);
    BROKEN_BY_A_FENCE.split_whitespace().any(|known| known == name)
}

pub fn may_be_refusal(text: &str) -> bool {
    REFUSALS.iter().any(|words| text.contains(words))
}

impl Policy {
    /// The kernel can neither warn nor ask, so a boundary that only warns has no fence.
    pub fn wants_fence(&self) -> bool {
        [Guard::Fence, Guard::Boundaries].into_iter().all(|guard| self.level(guard) >= Level::Ask)
    }

    /// Lists what the settings open besides. A relative path is the project's.
    pub fn opened_in_fence(&self, home: &Path) -> Vec<PathBuf> {
        let settings = self.user.settings.guards.get(&Guard::Fence).into_iter();
        let paths = settings.chain(self.project_setting(Guard::Fence)).flat_map(|it| &it.writable);
        let base = self.root.as_deref().unwrap_or(home);
        paths.map(|path| base.join(crate::sys::paths::expand_home(path, home))).collect()
    }
}
