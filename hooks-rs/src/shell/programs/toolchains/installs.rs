//! Where installers put programs for the whole machine or account. An installer may run a
//! package's own scripts, so the call stays unchecked as well.

use crate::effects::{Change, holes};
use crate::shell::Shell;
use crate::shell::disk::Kind;
use crate::shell::options::Options;

/// Pairs of a setting and the path below it, in the order in which the tool tries them. A setting
/// is an option, a variable, or nothing for a fixed path.
type Places<'a> = &'a [(&'a str, &'a str)];

const IS_MAC: bool = cfg!(target_os = "macos");

fn install(shell: &mut Shell, options: &Options, places: Places) {
    shell.lose_sight();
    let value = |setting: &str| match setting {
        "" => Some(String::new()),
        _ if setting.starts_with('-') => options.value(setting).map(str::to_owned),
        _ => shell.text_of(setting),
    };
    let place = places.iter().find_map(|(setting, below)| Some(value(setting)? + below));
    if let Some(place) = place.filter(|_| !options.has("-n -h --dry-run --list")) {
        shell.write_within(&place, Change::Unknown);
    }
}

fn install_if_global(shell: &mut Shell, options: &Options, places: Places) {
    let is_global = options.has("-g --global") || options.value("--location") == Some("global");
    install(shell, options, if is_global { places } else { &[] });
}

pub fn go(shell: &mut Shell, options: &Options) {
    install(shell, options, &[("GOBIN", ""), ("GOPATH", "/bin"), ("HOME", "/go/bin")]);
}

pub fn cargo(shell: &mut Shell, options: &Options) {
    let roots = ["--root", "CARGO_INSTALL_ROOT", "CARGO_HOME"].map(|root| (root, "/bin"));
    install(shell, options, &[&roots[..], &[("HOME", "/.cargo/bin")]].concat());
}

/// Unless it is told otherwise, npm installs beside `node`.
pub fn npm(shell: &mut Shell, options: &Options) {
    let path = shell.text_of("PATH").filter(|_| options.has("-g --global --location"));
    let has_node = |dir: &&str| {
        !holes::is_known(dir) || shell.kind(&format!("{dir}/node")) == Some(Kind::File)
    };
    let beside_node = path.iter().flat_map(|path| path.split(':')).find(has_node);
    let prefixes = ["--prefix", "npm_config_prefix", "NPM_CONFIG_PREFIX"].map(|it| (it, "/bin"));
    let default = ("", beside_node.unwrap_or("/usr/local/bin"));
    install_if_global(shell, options, &[&prefixes[..], &[default]].concat());
}

pub fn pnpm(shell: &mut Shell, options: &Options) {
    let default = if IS_MAC { "/Library/pnpm" } else { "/.local/share/pnpm" };
    install_if_global(shell, options, &[("PNPM_HOME", ""), ("HOME", default)]);
}

pub fn bun(shell: &mut Shell, options: &Options) {
    let places = [("BUN_INSTALL_BIN", ""), ("BUN_INSTALL", "/bin"), ("HOME", "/.bun/bin")];
    install_if_global(shell, options, &places);
}

/// Without an option, the place depends on which Python it is.
pub fn pip(shell: &mut Shell, options: &Options) {
    let named = [("-t --target", ""), ("--root", ""), ("--prefix", "")];
    let own =
        [("PYTHONUSERBASE", ""), ("HOME", if IS_MAC { "/Library/Python" } else { "/.local" })];
    install(shell, options, if options.has("--user") { &own } else { &named });
}

pub fn uv(shell: &mut Shell, options: &Options) {
    let places = [("UV_TOOL_BIN_DIR", ""), ("XDG_BIN_HOME", ""), ("HOME", "/.local/bin")];
    install(shell, options, &places);
}

pub fn pipx(shell: &mut Shell, options: &Options) {
    install(shell, options, &[("PIPX_BIN_DIR", ""), ("HOME", "/.local/bin")]);
}

pub fn mise(shell: &mut Shell, options: &Options) {
    let places = [("MISE_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "/mise"), ("HOME", "/.config/mise")];
    install_if_global(shell, options, &places);
}

pub fn brew(shell: &mut Shell, options: &Options) {
    let default = if IS_MAC { "/opt/homebrew" } else { "/home/linuxbrew/.linuxbrew" };
    install(shell, options, &[("HOMEBREW_PREFIX", ""), ("", default)]);
}
