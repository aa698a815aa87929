//! Python packages that were installed from another checkout, as by `pip install -e .`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Twins, cache_folder, wrong_code};
use crate::error::{IoContext, Result};
use crate::policy::automation::Check;
use crate::sys::env::Env;
use crate::sys::{files, platform};

/// Lists the folders that have to come first on `PYTHONPATH` for the worktree's packages to win.
pub fn import_paths(env: &Env, twins: &Twins, checks: &[&Check]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for site in site_folders(env, twins, checks) {
        let names = files::names_in(&site).unwrap_or_default();
        let mut here = Vec::new();
        for name in &names {
            let text = || files::read(&site.join(name)).unwrap_or_default();
            if matches!(
                Path::new(name).extension().and_then(|it| it.to_str()),
                Some("pth" | "egg-link")
            ) {
                here.extend(
                    text().lines().filter_map(|line| twins.of_path(Path::new(line.trim()))),
                );
            } else if name.starts_with("__editable__") && name.ends_with("_finder.py") {
                here.extend(stand_in_for_finder(twins, &text())?);
            }
        }
        if here.is_empty() {
            for name in names.iter().filter(|name| name.ends_with(".dist-info")) {
                here.extend(sources_of(twins, &site.join(name))?);
            }
        }
        found.extend(here);
    }
    Ok(found)
}

/// Finds the `site-packages` of every Python that a check may run.
fn site_folders(env: &Env, twins: &Twins, checks: &[&Check]) -> BTreeSet<PathBuf> {
    let top = &twins.worktree.top;
    let words = checks.iter().flat_map(|check| &check.run.0).filter(|word| word.contains("bin/"));
    let programs = words.filter_map(|word| Some(top.join(word).parent()?.to_owned()));
    let on_path = env.var_os("PATH").into_iter().flat_map(std::env::split_paths);
    let prefixes = on_path.chain(programs).filter_map(|bin| Some(bin.parent()?.to_owned()));
    let named = ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONUSERBASE"]
        .into_iter()
        .filter_map(|name| env.path(name));
    let usual = [env.home.join(".local"), top.join(".venv"), top.join("venv")];
    let below = |dir: PathBuf| {
        files::names_in(&dir).unwrap_or_default().into_iter().map(move |it| dir.join(it))
    };
    let managed = [
        env.path("PYENV_ROOT").unwrap_or_else(|| env.home.join(".pyenv")).join("versions"),
        env.home.join("Library/Python"),
    ];
    let prefixes: BTreeSet<_> =
        prefixes.chain(named).chain(usual).chain(managed.into_iter().flat_map(below)).collect();
    let is_python = |dir: &PathBuf| {
        dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"py"))
    };
    let libraries =
        prefixes.into_iter().flat_map(|prefix| below(prefix.join("lib"))).filter(is_python);
    libraries
        .flat_map(|dir| ["site-packages", "dist-packages"].map(|name| dir.join(name)))
        .filter(|it| it.is_dir())
        .collect()
}

/// Setuptools may map each package to its folder, under any name. A folder of links does the same
/// for the worktree.
fn stand_in_for_finder(twins: &Twins, finder: &str) -> Result<Option<PathBuf>> {
    let mapping = finder.lines().find(|line| line.starts_with("MAPPING")).unwrap_or_default();
    let quoted: Vec<_> = mapping.split(['\'', '"']).skip(1).step_by(2).collect();
    let mut folder = None;
    for pair in quoted.chunks_exact(2) {
        let Some(mut target) = twins.of_path(Path::new(pair[1])) else { continue };
        let links = folder.insert(cache_folder(twins.worktree)?.join("python"));
        let mut link = links.join(pair[0].replace('.', "/"));
        if !target.is_dir() {
            target.set_extension("py");
            link.set_extension("py");
        }
        // A package inside one that is linked already is reached through that.
        if !link.ancestors().skip(1).take_while(|dir| dir != links).any(Path::is_symlink) {
            files::create_dirs(link.parent().unwrap_or(links))?;
            files::remove_tree(&link)?;
            platform::create_link(&target, &link).cannot("create", &link)?;
        }
    }
    Ok(folder)
}

/// Finds the sources of a package that was installed from a checkout in some other way.
fn sources_of(twins: &Twins, record: &Path) -> Result<Option<PathBuf>> {
    let Ok(origin) = files::read_json::<serde_json::Value>(&record.join("direct_url.json")) else {
        return Ok(None);
    };
    let folder = origin["url"]
        .as_str()
        .and_then(|url| url.strip_prefix("file://"))
        .filter(|_| origin["dir_info"].is_object());
    let folder = folder.map(|text| percent_encoding::percent_decode_str(text).decode_utf8_lossy());
    let Some(project) = folder.and_then(|it| twins.of_path(Path::new(&*it))) else {
        return Ok(None);
    };
    // Such an installation has an import hook of its own, which comes before `PYTHONPATH`.
    if origin["dir_info"]["editable"] == true {
        let cause = format!(
            "{} is installed from there, in a way that cannot be redirected",
            record.display()
        );
        return Err(wrong_code(&cause, "a virtual environment"));
    }
    Ok(Some(if project.join("src").is_dir() { project.join("src") } else { project }))
}
