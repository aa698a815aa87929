//! The demo's last scene. The server runs in the sandbox, as the commands did, and only the browser
//! is the user's own.

use std::ffi::OsString;
use std::time::Duration;

use syntaur_core::Result;
use syntaur_core::sys::process::Running;
use syntaur_dashboard::Address;

use super::audience::Audience;
use super::sandbox::Sandbox;
use super::shop;
use super::terminal::off_script;
use crate::commands::dashboard::open_browser;

const SERVER: [&str; 6] = ["syntaur", "dashboard", "--no-open", "--port", "0", "--json"];
const POLL: Duration = Duration::from_millis(100);

/// Returns when the user has had enough.
pub fn show(sandbox: &Sandbox, audience: &Audience) -> Result<()> {
    let program = sandbox.program(&sandbox.home.join(shop::FOLDER), SERVER.map(OsString::from));
    let mut server = program.start(Duration::MAX)?;
    let mut is_announced = false;
    while !audience.leaves_within(Duration::ZERO) {
        if server.wait_briefly(POLL)?.is_some() {
            let said = server.finish()?.complaint();
            return Err(off_script(&format!("the dashboard has ended:\n{said}")));
        }
        if !is_announced && let Some(address) = address_of(&server) {
            audience.tell(&format!(
                "The demo's dashboard is at {}\n\
                 Review and merge the receipt there. Ctrl-C ends the demo.",
                address.url()
            ));
            open_browser(&address);
            is_announced = true;
        }
    }
    Ok(())
}

fn address_of(server: &Running) -> Option<Address> {
    let printed: serde_json::Value = serde_json::from_slice(server.stdout()).ok()?;
    let port = printed["port"].as_u64()?.try_into().ok()?;
    Some(Address { port, token: printed["token"].as_str()?.to_owned() })
}
