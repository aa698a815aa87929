//! Finding claims by their workspace without reading every record.
//!
//! A list of the workspaces is kept beside the records. It names the state of their folder that it
//! was made from, and whoever finds it out of date makes it again.

use std::path::Path;

use crate::store::claims::Claim;
use crate::store::claims::record::read;
use crate::store::state::StateDir;
use crate::sys::files::{self, Batch};
use crate::sys::time::{self, SignedDuration};

const LIST: &str = "workspaces";
/// Fewer records than this are as soon read as the list is.
const WORTH_A_LIST: usize = 8;
/// A folder's time comes from a coarse clock, so a second change within this may not show in it.
const CLOCK_TICK: SignedDuration = SignedDuration::from_millis(50);

impl StateDir {
    /// Lists the claims whose workspace is one of the resolved `folders`, oldest first.
    pub fn claims_at(&self, folders: &[impl AsRef<Path>]) -> Vec<Claim> {
        let texts: Vec<_> = folders.iter().map(|it| it.as_ref().to_string_lossy()).collect();
        self.claims_where(|workspace| texts.iter().any(|text| text == workspace))
    }

    /// Lists the claims whose workspace is the resolved `folder` or lies in it, oldest first.
    pub fn claims_within(&self, folder: &Path) -> Vec<Claim> {
        let text = folder.to_string_lossy();
        self.claims_where(|workspace| {
            workspace.starts_with(&*text) && Path::new(workspace).starts_with(folder)
        })
    }

    fn claims_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Claim> {
        let folder = self.path("claims");
        let Some(stamp) = files::stamp(&folder) else { return Vec::new() };
        let list = files::read(&self.path(LIST)).unwrap_or_default();
        let mut fields = list.split_terminator('\0');
        let mut claims = if fields.next() == Some(&stamp) {
            let pairs = std::iter::from_fn(|| fields.next().zip(fields.next()));
            let keys = pairs.filter(|(key, workspace)| is_wanted(workspace) && !key.contains('/'));
            keys.filter_map(|(key, _)| read(&self.claim_path(key)).ok().flatten()).collect()
        } else {
            self.read_and_list(&folder, &stamp)
        };
        claims.retain(|claim| is_wanted(&claim.workspace.to_string_lossy()));
        claims.sort_by_key(|claim| claim.grabbed_at);
        claims
    }

    fn read_and_list(&self, folder: &Path, stamp: &str) -> Vec<Claim> {
        let is_at_rest = time::modified(folder).is_some_and(|at| time::since(at) > CLOCK_TICK);
        let (mut list, mut claims) = (format!("{stamp}\0"), Vec::new());
        for key in files::names_in(folder).unwrap_or_default() {
            let Ok(Some(claim)) = read(&self.claim_path(&key)) else { continue };
            list.push_str(&format!("{key}\0{}\0", claim.workspace.display()));
            claims.push(claim);
        }
        if is_at_rest && claims.len() >= WORTH_A_LIST {
            let mut batch = Batch::default();
            // A list that cannot be saved only makes the next look slower.
            let _ = batch.generated(&self.path(LIST), &list).and_then(|()| batch.commit());
        }
        claims
    }
}
