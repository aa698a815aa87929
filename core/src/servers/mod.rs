//! Tracked tmux sessions, and the ports that their panes listen on.
