//! The one call that differs between operating systems and needs the async runtime, which keeps it
//! out of `syntaur_core::sys::platform`.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

pub async fn told_to_stop() -> io::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}
