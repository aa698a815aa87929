//! Having the kernel confine writes. Only Linux can.

#[cfg(target_os = "linux")]
pub use self::linux::{can_confine, confine_writes};
#[cfg(not(target_os = "linux"))]
pub use self::other::{can_confine, confine_writes};

#[cfg(target_os = "linux")]
mod linux {
    use std::path::Path;

    use landlock::{
        ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
        RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    };

    /// Sockets may be made anywhere, since ssh and gpg put theirs beside their settings.
    fn writes() -> BitFlags<AccessFs> {
        AccessFs::from_write(ABI::V3) & !AccessFs::MakeSock
    }

    /// A kernel that cannot allow a rename between folders would break every build.
    fn ruleset() -> Result<Ruleset, String> {
        let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let ruleset = required
            .handle_access(AccessFs::Refer)
            .map_err(|_| "this kernel has no Landlock, or one from before Linux 5.19")?;
        ruleset
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(writes())
            .map_err(|error| error.to_string())
    }

    /// The error says why it cannot.
    pub fn can_confine() -> Result<(), String> {
        ruleset().map(drop)
    }

    /// From now on, this thread and whatever it starts can write only in those of the `places` that
    /// exist.
    pub fn confine_writes<'a>(places: impl Iterator<Item = &'a Path>) -> Result<(), String> {
        let rule = |place| {
            Some(Ok::<_, landlock::RulesetError>(PathBeneath::new(
                PathFd::new(place).ok()?,
                writes(),
            )))
        };
        let ruleset = ruleset()?;
        let confine = || ruleset.create()?.add_rules(places.filter_map(rule))?.restrict_self();
        match confine() {
            Ok(status) if status.ruleset != RulesetStatus::NotEnforced => Ok(()),
            Ok(_) => Err("the kernel did not take the rules".to_owned()),
            Err(error) => Err(error.to_string()),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod other {
    pub fn can_confine() -> Result<(), String> {
        Err("only Linux has Landlock".to_owned())
    }

    pub fn confine_writes<'a>(_: impl Iterator<Item = &'a std::path::Path>) -> Result<(), String> {
        can_confine()
    }
}
