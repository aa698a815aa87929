//! Claude Code.

use super::Profile;

pub const PROFILE: Profile = Profile {
    id: "claude",
    title: "Claude Code",
    config_dir: |env| env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| env.home.join(".claude")),
    process: |env| super::process_in(env, "CLAUDE_PID"),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    shell_signs: &["CLAUDECODE"],
    can_ask: true,
    announces_clearing: true,
    mission_instructions: Some("claude.md"),
    project_settings: &[".claude/settings.json", ".claude/settings.local.json"],
    user_settings: Some("settings.json"),
    resume_flags: &["--resume"],
    prompt_flag: None,
    switches: &[
        "--dangerously-skip-permissions",
        "--allow-dangerously-skip-permissions",
        "--verbose",
        "--ide",
        "--chrome",
        "--no-chrome",
        "--strict-mcp-config",
        "--fork-session",
        "--disable-slash-commands",
        "-c",
    ],
    setup_command: "install-plugin",
    after_setup: "check that `disableAllHooks` is not set, and restart Claude Code",
};
