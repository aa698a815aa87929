//! The signals by which a person or the system asks a foreground command to end.

use std::path::Path;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use syntaur_core::Result;
use syntaur_core::error::IoContext;

/// From now on these signals do not end the process. `hear` is told of each, and of whether it was
/// Ctrl-C.
pub fn on_stop_signal(hear: impl Fn(bool) + Send + 'static) -> Result<()> {
    let mut signals =
        Signals::new([SIGINT, SIGTERM, SIGHUP]).cannot("handle", Path::new("signals"))?;
    std::thread::spawn(move || signals.forever().for_each(|signal| hear(signal == SIGINT)));
    Ok(())
}
