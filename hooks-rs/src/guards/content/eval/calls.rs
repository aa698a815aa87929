//! The risky functions of each language.

use syntaur_core::format::scan;

use crate::language::Language;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Risk {
    Code,
    /// The call runs code, unless it is given a template written in place, which is how Ruby
    /// defines methods.
    Methods,
    Shell,
    /// The call starts a shell only if it is asked to, as with `shell=True` or `shell: true`.
    ShellOnRequest,
    Objects,
    /// The call builds objects, unless an argument has one of these words in it.
    ObjectsUnless(&'static [&'static str]),
    /// The call builds objects if it is given no loader, or one of the library's unsafe ones.
    Yaml,
}

/// Rows of owners, function names and their risk, with spaces between the words. The owner `*` is
/// anyone. An empty owner, which a leading space makes, is a call with no owner.
pub type Calls = &'static [(&'static str, &'static str, Risk)];

pub const PYTHON: Calls = &[
    (" builtins", "eval exec", Risk::Code),
    ("os", "system popen", Risk::Shell),
    ("subprocess", "getoutput getstatusoutput", Risk::Shell),
    ("asyncio", "create_subprocess_shell", Risk::Shell),
    ("jsonpickle", "decode", Risk::Objects),
    ("*", "run call check_call check_output Popen", Risk::ShellOnRequest),
    ("pickle cPickle marshal dill cloudpickle", "load loads", Risk::Objects),
    ("yaml", "unsafe_load", Risk::Objects),
    ("yaml", "load load_all", Risk::Yaml),
];
pub const JAVASCRIPT: Calls = &[
    (" window globalThis", "eval Function", Risk::Code),
    ("vm", "runInThisContext runInNewContext runInContext", Risk::Code),
    ("*", "execSync", Risk::Shell),
    (" child_process childProcess cp", "exec execAsync", Risk::Shell),
    ("*", "spawn spawnSync execFile execFileSync", Risk::ShellOnRequest),
    ("serialize", "unserialize", Risk::Objects),
];
pub const RUBY: Calls = &[
    (" Kernel binding", "eval", Risk::Code),
    ("*", "instance_eval", Risk::Code),
    ("*", "class_eval module_eval", Risk::Methods),
    ("Open3", "capture2 capture2e capture3 popen2 popen2e popen3", Risk::Shell),
    (" Kernel IO", "system exec popen", Risk::Shell),
    ("Marshal", "load restore", Risk::Objects),
    ("YAML Psych", "unsafe_load", Risk::Objects),
];
pub const PHP: Calls = &[
    ("", "eval create_function", Risk::Code),
    ("", "system exec shell_exec passthru popen proc_open", Risk::Shell),
    ("", "unserialize", Risk::ObjectsUnless(&["allowed_classes"])),
];

/// Lists the words without which a text needs no closer look. One that ends in `(` counts only as a
/// whole name that is called.
fn signs(language: Language) -> &'static str {
    match language {
        Language::Python => {
            "eval( exec( system( popen( getoutput( getstatusoutput( shell -c ickle marshal dill \
             yaml"
        }
        Language::JavaScript => {
            "eval( Function( runIn exec( child_process cp.exec rocess.exec ).exec execSync( \
             execAsync( shell unserialize("
        }
        Language::Ruby => "eval system exec popen Open3 Marshal unsafe_load ` %x",
        Language::Php => {
            "eval( create_function( system( exec( shell_exec( passthru( popen( proc_open( \
             unserialize( `"
        }
        _ => "eval -c",
    }
}

pub fn may_be_in(language: Language, text: &str) -> bool {
    signs(language).split(' ').any(|sign| {
        let name = sign.trim_end_matches('(');
        let is_call = |at: usize| {
            // Nearly every `.exec(` is a regular expression's.
            let is_method =
                language == Language::JavaScript && name == "exec" && text[..at].ends_with('.');
            !is_method
                && !text[..at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_')
                && text[at + name.len()..].trim_start().starts_with('(')
        };
        scan::occurrences(text, name).into_iter().any(|at| name == sign || is_call(at))
    })
}
