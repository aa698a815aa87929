use serde_json::json;
use syntaur_core::Result;
use syntaur_core::sys::env::Env;
use syntaur_dashboard::{Address, Dashboard};

use crate::app::App;
use crate::output::Output;

#[derive(clap::Args, Debug, Default)]
pub struct Args {
    /// The port, on this machine only; 0 takes any free one [default: 4800]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// Print the address that signs a browser in, and exit
    #[arg(long)]
    print_url: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    if args.print_url {
        let address = Address::of_running(&app.env, args.port)?;
        let data = json!({"url": address.url(), "port": address.port, "token": address.token});
        app.out.report(&data, || address.url());
        return Ok(());
    }
    let dashboard = Dashboard::bind(Env::from_process()?, store, args.port)?;
    let address = dashboard.address();
    let url = address.url();
    app.print_warnings();
    app.out.report(&json!({"url": url, "port": address.port, "token": address.token}), || {
        format!("The dashboard is at {url}\nPress Ctrl-C to stop it.")
    });
    if !args.no_open {
        open_browser(address);
    }
    dashboard.serve(|notice| Output::warn(notice, None))
}

pub fn open_browser(address: &Address) {
    if address.open_in_browser().is_err() {
        Output::warn("cannot start a browser", Some("open the address above in one"));
    }
}
