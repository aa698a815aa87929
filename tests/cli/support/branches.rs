//! Work on branches of `app`.

use super::World;

/// The worktree of an assignment, as a path in the home.
pub fn tree(slug: &str) -> String {
    format!("app/.syntaur/worktrees/{slug}")
}

impl World {
    /// As [`World::new`], for a user who can commit, with the lines 1 to 20 in `app/list.txt`.
    pub fn with_history() -> Self {
        let world = Self::new();
        world.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
        let lines: Vec<_> = (1..=20).map(|number| format!("<{number}>\n")).collect();
        world.write("app/list.txt", lines.concat());
        world.write("app/.gitignore", ".env\nnode_modules\n");
        world.commit("app");
        world
    }

    /// Changes a line of `list.txt` in the work's worktree to its slug.
    pub fn change_line(&self, slug: &str, line: usize) {
        self.replace(&format!("{}/list.txt", tree(slug)), &format!("<{line}>"), slug);
    }

    /// Grabs the work, commits a change to that line, and hands it in.
    pub fn hand_in(&self, slug: &str, line: usize) {
        self.ok(&format!("grab {slug} --worktree"));
        self.change_line(slug, line);
        self.commit(&tree(slug));
        self.ok(&format!("review {slug}"));
    }

    pub fn tip(&self, branch: &str) -> String {
        self.git("app", &format!("rev-parse {branch}")).trim().to_owned()
    }

    pub fn status(&self, slug: &str) -> String {
        self.front(&format!("@{slug}/assignment.md"))["status"].as_str().unwrap().to_owned()
    }
}
