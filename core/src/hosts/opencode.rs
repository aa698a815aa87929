//! OpenCode.

use super::Profile;

pub const PROFILE: Profile = Profile {
    id: "opencode",
    title: "OpenCode",
    config_dir: |env| env.config_home().join("opencode"),
    process: |env| super::process_in(env, "OPENCODE_PID"),
    // Our plugin there sets the variable that any host may use, since version 1 has none of its own,
    // and that of version 2 names a subagent apart from its parent.
    session_variable: None,
    shell_signs: &["OPENCODE_SESSION_ID"],
    can_ask: false,
    announces_clearing: true,
    mission_instructions: None,
    project_settings: &[],
    user_settings: None,
    resume_flags: &["--session"],
    prompt_flag: Some("--prompt"),
    switches: &["--print-logs", "--pure", "--standalone", "--auto"],
    setup_command: "setup-adapter opencode",
    after_setup: "and restart OpenCode",
};
