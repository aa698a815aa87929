//! Cursor.

use super::Profile;

pub const PROFILE: Profile = Profile {
    id: "cursor",
    title: "Cursor",
    config_dir: |env| env.home.join(".cursor"),
    process: |_| None,
    session_variable: Some("CURSOR_CONVERSATION_ID"),
    shell_signs: &["CURSOR_AGENT"],
    can_ask: false,
    announces_clearing: true,
    mission_instructions: None,
    project_settings: &[".cursor/hooks.json"],
    user_settings: None,
    resume_flags: &[],
    prompt_flag: None,
    switches: &[],
    setup_command: "setup-adapter cursor",
    after_setup: "and restart Cursor",
};
