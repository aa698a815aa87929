//! Groups, conditionals, loops and functions, with their short forms.

use super::{NEXT_NAME, Rewriter};

impl Rewriter<'_> {
    /// Reads a compound command if one comes next.
    pub(super) fn compound(&mut self, redirects: &mut String) -> bool {
        match self.next_word() {
            "" if self.sees("((") => self.skip_brackets(),
            "" if self.replace("()", "") => self.anonymous_function(redirects),
            "" if self.take("(") => self.enclosed_list(),
            "[[" => self.condition(),
            "if" => self.conditional(),
            "case" => self.case(),
            "function" => self.function(redirects),
            "for" | "select" | "foreach" => self.for_loop(),
            "repeat" => self.repeat_loop(),
            keyword @ ("while" | "until") => {
                self.take(keyword);
                self.list();
                self.loop_body();
            }
            _ if self.sees("{") => self.group_with_cleanup(),
            _ => return false,
        }
        true
    }

    /// Reads up to and including the `)` of a subshell or a substitution.
    pub(super) fn enclosed_list(&mut self) {
        let outer = (std::mem::take(&mut self.groups), self.needs_separator);
        self.list();
        self.take(")");
        (self.groups, self.needs_separator) = outer;
    }

    fn group(&mut self) {
        self.take("{");
        if !self.rest().starts_with(char::is_whitespace) {
            self.insert(" ");
        }
        if self.rest().trim_start().starts_with('}') {
            self.insert(" :;");
        }
        self.needs_separator = false;
        self.groups += 1;
        self.list();
        self.groups -= 1;
        self.separate();
        self.needs_separator = self.take("}");
        self.skip_blanks();
    }

    fn group_with_cleanup(&mut self) {
        self.group();
        if self.next_word() == "always" {
            self.replace("always", "; ");
            self.skip_lines();
            self.group();
        }
    }

    /// Reads the body of a short form: a group, or one command line.
    fn short_body(&mut self, keyword: &str) {
        self.separate();
        self.insert(keyword);
        if self.sees("{") { self.group() } else { self.sublist() }
    }

    fn conditional(&mut self) {
        self.take("if");
        let mut is_short;
        loop {
            self.list();
            is_short = self.next_word() != "then";
            if is_short {
                self.short_body("then ");
            } else {
                self.closer("then");
                self.list();
            }
            if !self.closer("elif") {
                break;
            }
        }
        if self.closer("else") {
            self.skip_blanks();
            if is_short && self.sees("{") {
                self.group();
            } else {
                is_short = false;
                self.list();
            }
        }
        if is_short {
            self.insert("; fi ");
        } else {
            self.closer("fi");
        }
    }

    /// Takes the reserved `word` that ends a list, if it comes next.
    fn closer(&mut self, word: &str) -> bool {
        if self.next_word() == word {
            self.separate();
        }
        self.take_word(word)
    }

    fn loop_body(&mut self) {
        self.skip_separators();
        if self.closer("do") {
            self.list();
            self.closer("done");
        } else {
            self.short_body("do ");
            self.insert("; done ");
        }
    }

    fn for_loop(&mut self) {
        let ends_with_end = self.replace("foreach", "for");
        if !ends_with_end {
            self.take(self.next_word());
        }
        self.skip_blanks();
        if self.sees("((") {
            self.skip_brackets();
        } else {
            self.loop_names();
            self.loop_values();
        }
        self.needs_separator = true;
        self.skip_separators();
        if ends_with_end && !["do", "{"].contains(&self.next_word()) {
            self.separate();
            self.insert("do ");
            self.list();
            self.separate();
            self.replace("end", "done");
        } else {
            self.loop_body();
        }
    }

    fn loop_names(&mut self) {
        self.take(self.next_word());
        while let Some(after) = self.rest().strip_prefix(' ')
            && let Some(name) = after.split(super::ends_word).next()
            && !["", "in", "do", "{"].contains(&name)
        {
            self.replace(" ", NEXT_NAME);
            self.take(name);
        }
        self.skip_blanks();
    }

    fn loop_values(&mut self) {
        let is_enclosed = self.replace("(", " in ");
        if !is_enclosed && !self.take_word("in") {
            return;
        }
        loop {
            self.skip_blanks();
            if !(is_enclosed && self.replace("\n", " ")) && (self.sees("#") || !self.word()) {
                break;
            }
        }
        if is_enclosed {
            self.replace(")", "");
        }
    }

    fn repeat_loop(&mut self) {
        self.replace("repeat", "for __turn in $(seq");
        self.skip_blanks();
        self.word();
        self.insert(")");
        self.needs_separator = true;
        self.loop_body();
    }

    fn function(&mut self, redirects: &mut String) {
        if self.rest()["function".len()..].trim_start().starts_with('{') {
            self.replace("function", "");
            return self.anonymous_function(redirects);
        }
        self.take("function");
        self.skip_blanks();
        self.take(self.next_word());
        self.skip_blanks();
        self.take("()");
        self.function_body();
    }

    pub(super) fn function_body(&mut self) {
        self.skip_lines();
        if self.sees("{") {
            self.group();
        } else {
            self.insert(" { ");
            self.sublist();
            self.insert("; } ");
        }
    }

    fn anonymous_function(&mut self, redirects: &mut String) {
        // Each gets a name of its own, so that one inside another is not taken for recursion.
        let name = format!("__anonymous{}", self.at);
        self.insert(&format!("{{ {name}() "));
        self.function_body();
        self.insert(&format!("; {name} "));
        self.simple_command(redirects);
        self.insert("; } ");
    }

    fn case(&mut self) {
        self.take("case");
        self.skip_blanks();
        self.word();
        self.skip_lines();
        self.take_word("in");
        loop {
            self.skip_lines();
            if self.is_at_closer() {
                break;
            }
            self.take("(");
            loop {
                self.skip_blanks();
                if !self.take("|") && !self.word() {
                    break;
                }
            }
            self.take(")");
            self.needs_separator = false;
            self.list();
            if !(self.replace(";|", ";;&") || [";;&", ";;", ";&"].iter().any(|end| self.take(end)))
            {
                break;
            }
            self.needs_separator = false;
        }
        self.closer("esac");
    }

    fn condition(&mut self) {
        self.take("[[");
        while self.peek().is_some() && !self.take_word("]]") {
            if self.take_word("=~") {
                self.skip_blanks();
                self.skip_regex();
            } else if ["==", "!=", "="].iter().any(|operator| self.take_word(operator)) {
                self.skip_blanks();
                self.word();
            } else if self.sees("(") || !self.word() {
                self.advance();
            }
        }
    }
}
