//! A program's arguments, split by the conventions of `getopt_long`.

/// Wherever options are named here, they are separated by spaces: `"-t --target-directory"`.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    given: Vec<(String, &'a str)>,
    pub operands: Vec<&'a str>,
    pub all: &'a [String],
}

impl<'a> Options<'a> {
    /// `valued` names the options that take a value. One that ends in `?` takes it only when it is
    /// attached, as in `-i.bak`. A leading `+` ends the options at the first operand. An `=` says
    /// that letters never combine, so that `-race` is one option.
    pub fn parse(args: &'a [String], valued: &str) -> Self {
        let takes = |option: &str| valued.split(' ').any(|name| name == option);
        let mut options = Self { all: args, ..Self::default() };
        let mut rest = args.iter().map(String::as_str);
        while let Some(arg) = rest.next() {
            if arg == "--" {
                break;
            } else if arg.len() < 2 || !arg.starts_with('-') {
                options.operands.push(arg);
                if valued.starts_with('+') {
                    break;
                }
            } else if takes(arg) {
                options.given.push((arg.to_owned(), rest.next().unwrap_or_default()));
            } else if arg.starts_with("--") || takes("=") {
                let (name, value) = arg.split_once('=').unwrap_or((arg, ""));
                options.given.push((name.to_owned(), value));
            } else if let Some((name, value)) =
                arg.split_once('=').filter(|(name, _)| name.len() > 2 && takes(name))
            {
                options.given.push((name.to_owned(), value));
            } else {
                for (at, letter) in arg.char_indices().skip(1).take(32) {
                    let (name, attached) = (format!("-{letter}"), &arg[at + letter.len_utf8()..]);
                    let value = match attached {
                        "" if takes(&name) => rest.next(),
                        _ if takes(&name) || takes(&format!("{name}?")) => Some(attached),
                        _ => None,
                    };
                    options.given.push((name, value.unwrap_or_default()));
                    if value.is_some() {
                        break;
                    }
                }
            }
        }
        options.operands.extend(rest);
        options
    }

    pub fn values<'s>(&'s self, names: &'s str) -> impl Iterator<Item = &'a str> + 's {
        let is_named = move |given: &str| names.split(' ').any(|name| name == given);
        self.given.iter().filter(move |(given, _)| is_named(given)).map(|(_, value)| *value)
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub fn has(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }

    /// Drops the first operand, for a program in which that says what to do.
    pub fn without_verb(&self) -> Self {
        Self { given: self.given.clone(), operands: self.after(1).to_vec(), all: self.all }
    }

    /// Parses what follows a subcommand, and keeps the options that came before it. These must have
    /// been parsed with a leading `+`.
    pub fn of_subcommand(&self, valued: &str) -> Self {
        let mut options = Self::parse(self.command_after(1), valued);
        options.given.splice(0..0, self.given.iter().cloned());
        options
    }

    /// Gives the operands after the first `count`.
    pub fn after(&self, count: usize) -> &[&'a str] {
        self.operands.get(count..).unwrap_or_default()
    }

    /// Gives the operands after the first `count` as a command of their own. The options must have
    /// been parsed with a leading `+`.
    pub fn command_after(&self, count: usize) -> &'a [String] {
        &self.all[self.all.len() - self.after(count).len()..]
    }
}
