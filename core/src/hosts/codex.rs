//! Codex.

use super::Profile;
use crate::sys::platform::Process;

pub const PROFILE: Profile = Profile {
    id: "codex",
    title: "Codex",
    config_dir: |env| env.path("CODEX_HOME").unwrap_or_else(|| env.home.join(".codex")),
    // This may be a server that several sessions share. None of them outlives it.
    process: |_| Process::ancestor_named("codex"),
    session_variable: Some("CODEX_SESSION_ID"),
    shell_signs: &["CODEX_THREAD_ID"],
    can_ask: false,
    announces_clearing: false,
    mission_instructions: None,
    project_settings: &[".codex/config.toml", ".codex/hooks.json"],
    user_settings: Some("config.toml"),
    resume_flags: &["resume"],
    prompt_flag: None,
    switches: &[
        "--full-auto",
        "--oss",
        "--search",
        "--no-alt-screen",
        "--yolo",
        "--dangerously-bypass-approvals-and-sandbox",
    ],
    setup_command: "install-codex-plugin",
    after_setup: "restart Codex, and accept its hook review (or use /hooks)",
};
