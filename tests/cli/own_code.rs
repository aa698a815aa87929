//! A check in a worktree tests that worktree's code, wherever the project was installed or built.

use crate::support::{World, assert_has, tree};

/// The check passes on the code as it is, and fails once `file` is broken in the worktree alone.
#[track_caller]
fn assert_sees_breakage(world: &World, prefix: &str, file: &str) {
    let review = |slug: &str| world.shell(&format!("{prefix} syntaur review {slug}"));
    world.commit("app");
    for slug in ["schema", "api"] {
        world.ok(&format!("grab {slug} --worktree"));
    }
    let broken = format!("{}/{file}", tree("api"));
    world.replace(&broken, "42", "41");
    review("schema").ok();
    assert_has(&review("api").fails(), &["exited with status"]);
    assert_eq!(world.git(&tree("schema"), "status --porcelain"), "");
}

fn python_project(installation: &[(&str, &str)]) -> World {
    let world = World::with_history();
    world.write("app/src/shop/__init__.py", "ANSWER = 42\n");
    world.shell("python3 -m venv --without-pip ../venv").ok();
    let ask = "../venv/bin/python -c 'import site; print(site.getsitepackages()[0][len(site.os.environ[\"HOME\"]) + 1:])'";
    let site = world.shell(ask).ok();
    for (name, text) in installation {
        let app = world.path("app").display().to_string();
        world.write(
            &format!("{}/{name}", site.trim()),
            text.replace("APP", &app).replace('@', "APP"),
        );
    }
    world.trust("before-complete: [{run: [python, -Bc, 'import shop; assert shop.ANSWER == 42']}]");
    world
}

#[test]
fn an_editable_python_install_of_the_main_checkout_is_not_what_is_tested() {
    let finder = "M@ING = {'shop': 'APP/src/shop'}\n";
    for installation in
        [("__editable__.shop-1.pth", "APP/src\n"), ("__editable___shop_1_finder.py", finder)]
    {
        let world = python_project(&[installation]);
        assert_sees_breakage(&world, ". ../venv/bin/activate &&", "src/shop/__init__.py");
    }
}

#[test]
fn a_node_workspace_tests_its_own_packages() {
    let world = World::with_history();
    world.write("app/packages/sums/index.js", "exports.answer = 42;\n");
    world.link("app/node_modules/@shop/sums", "../../packages/sums");
    world.trust("before-complete: [{run: [sh, -c, 'node -e \"process.exit(require(process.argv[1]).answer - 42)\" @shop/sums']}]");
    assert_sees_breakage(&world, "PATH=$PATH:/usr/local/bin", "packages/sums/index.js");
}

#[test]
fn a_shared_cargo_target_folder_is_not_shared_by_checks() {
    let world = World::with_history();
    world.write("app/Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n[workspace]\n");
    world.write("app/.gitignore", "Cargo.lock\n");
    world.write("app/src/main.rs", "fn main() { assert_eq!(6 * 7, 42); }\n");
    world.trust("before-complete: [{run: [cargo, run, --quiet, --offline]}]");
    let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    let prefix = format!("PATH='{toolchain}':$PATH CARGO_TARGET_DIR=\"$HOME/built\"");
    assert_sees_breakage(&world, &prefix, "src/main.rs");
}
