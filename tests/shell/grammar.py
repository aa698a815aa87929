"""Random commands for bash or zsh. Each runs without error, and changes files only in its home.

The grammar says nothing of what a command changes: that is for the shell to show.
"""

import re
import shlex
from collections.abc import Callable
from pathlib import Path

import zsh_forms
from words import SOURCE, WORKSPACE, Scope, Words

# Each of these marks stands for a fresh path: NEW does not exist, OLD is a file, TREE is a filled
# folder and MANY matches several files. SRC is a file to read, and DIR is a folder that stays.
MARK = re.compile(r"\b(NEW|OLD|TREE|MANY|SRC|DIR)\b")

PROGRAMS = """
    touch NEW | touch -r SRC NEW NEW | touch MANY | mkdir NEW | mkdir -p NEW/a/b | mkdir -m 700 NEW
    mkdir -p NEW/{x,y} | cp SRC NEW | cp -f -- SRC OLD | cp OLD DIR/keep/ | cp -t DIR/keep OLD OLD
    cp MANY DIR/keep | cp -r TREE NEW | cp -a TREE DIR/keep | cp OLD{,.bak} | mv OLD NEW
    mv -f OLD OLD | mv TREE NEW | mv MANY DIR/keep/ | mv -t DIR/keep OLD | rm OLD | rm -f -- OLD OLD
    rm MANY | rm -rf TREE | rm -r TREE/* | unlink OLD | ln -s SRC NEW | ln -sf SRC OLD
    install -m 600 SRC NEW | install -D SRC NEW/bin/tool | install -d NEW | truncate -s 0 OLD
    chmod 600 OLD | chmod -R go-r TREE | chmod +x MANY | dd if=SRC of=NEW status=none
    sed -i s/a/b/ OLD | sed -i.bak -e s/a/b/ OLD | sed -E -i 's|a|/b|' MANY | sort -o NEW SRC
    perl -pi -e s/a/b/ OLD | tar -cf NEW -C TREE . | gzip OLD | find TREE -name '*.log' -delete
    find TREE -type f -exec rm {} + | find TREE -name '*.txt' -exec sed -i s/a/b/ {} \\;
    cat SRC | sed -n 1p SRC | grep -c a SRC | sort SRC | ls -l TREE | wc -l MANY | cmp SRC SRC
    echo rm OLD | echo '>' NEW | find TREE -name '*.txt' | perl -ne print OLD
"""
# Commands with syntax of their own, which no wrapper can take.
PHRASES = [
    *(f"echo text {arrow} NEW" for arrow in (">", ">>", ">|", "&>", "&>>", "2>", "1>")),
    "echo text >OLD",
    ": > OLD",
    ">> OLD echo text",
    "cat < SRC > NEW 2>&1",
    "cat SRC >/dev/null 2>NEW",
    "{ exec 3> NEW; echo text >&3; exec 3>&-; }",
    "cat SRC | tee NEW NEW",
    "echo text | sort | tee -a OLD > NEW",
    "cat <(sort SRC) > NEW",
    "tee NEW <<< 'a > b'",
    "cat > NEW <<'EOF'\nrm OLD\n$(touch NEW)\nEOF\n",
    "cat <<EOF >> OLD\n> quoted \\$(date)\n$(touch NEW)\nEOF\n",
    "cat <<-EOF | tee NEW\n\tdon't\n\tEOF\n",
    "echo text # > NEW\n",
    "[[ b > a ]]",
    "(( 2 > 1 ))",
    "printf '%s\\0' OLD OLD | xargs -0 rm",
    "find TREE -type f -print0 | xargs -0 chmod 600",
    'for f in MANY; do mv "$f" "${f%.dat}.new"; done',
    'for f in OLD OLD; do echo text >> "$f"; done',
    'for f in MANY; do cp "$f" DIR/keep/"$(basename "$f")"; done',
    'for f in MANY; do cp "$f" DIR/keep/"${f##*/}".copy; done',
    'for n in 1 2 3; do touch NEW."$n"; done',
    "for n in {1..2}; do for m in x y; do : > NEW-$n$m; done; done",
    '{ list=(OLD OLD); rm "${list[@]}"; }',
    '{ put() { local to=$2; cp "$1" "$to"; }; put SRC NEW; put SRC NEW; }',
    '{ drop() { rm "$@"; }; drop OLD MANY; }',
    'sh -c \'cp "$1" "$2"\' sh SRC NEW',
]
WRAPPERS = ["env", "env A=1", "A=1", "command", "nice -n 1", "timeout 20", "nohup", "stdbuf -oL"]
MAX_FLAGS = 2


def ended(code: str) -> str:
    return code if code.endswith("\n") else f"{code}; "


class Command:
    def __init__(self, seed: int, home: Path, shell: str) -> None:
        self.shell = shell
        self.words = Words(seed, home)
        self.flags: list[Path] = []
        """Files whose text, "on" or "off", decides a condition."""
        # A third of the seeds give flat commands, whose failures are easy to read.
        self.text = self.block(Scope(home / WORKSPACE), depth=seed % 3)

    def block(self, scope: Scope, depth: int) -> str:
        code = ""
        for _ in range(self.words.choice([0, 0, 1, 1, 2])):
            step = self.words.choice([self.statement, self.change_scope])(scope, depth)
            code += step if step.endswith("\n") else step + self.words.choice(["; ", " && ", "\n"])
        return code + self.statement(scope, depth)

    def statement(self, scope: Scope, depth: int) -> str:
        """Its exit status is always 0."""
        if depth and self.words.random() < 0.7:
            forms = [self.isolated, self.grouped, self.repeated, self.conditional]
            return self.words.choice(forms)(scope, depth - 1)
        if self.shell == "zsh" and self.words.random() < 0.5:
            # Without the braces, a short loop would take in what follows an `&&`.
            return f"{{ {self.fill(self.words.choice(zsh_forms.PHRASES), scope)} }}"
        if self.words.random() < 0.4:
            return self.fill(self.words.choice(PHRASES), scope)
        wrapper = f"{self.words.choice(WRAPPERS)} " if self.words.random() < 0.2 else ""
        program = self.words.choice(re.split(r" \| |\n +", PROGRAMS.strip()))
        # In zsh a `~` after the `=` of an argument is only text.
        if self.shell == "zsh" and program.startswith("dd "):
            return self.statement(scope, depth)
        return wrapper + self.fill(program, scope)

    def form(self, shared: list[str], bash: list[str], zsh: list[str]) -> str:
        return self.words.choice(shared + (zsh if self.shell == "zsh" else bash))

    def fill(self, template: str, scope: Scope) -> str:
        words = self.words
        paths: dict[str, Callable[[], Path]] = {
            "NEW": words.new,
            "OLD": words.existing,
            "TREE": words.filled_folder,
            "SRC": lambda: words.folder() / SOURCE,
            "DIR": words.folder,
        }

        def word(mark: re.Match[str]) -> str:
            if mark[0] == "MANY":
                return words.pattern(scope)
            return words.spell(paths[mark[0]](), scope)

        return MARK.sub(word, template)

    def change_scope(self, scope: Scope, depth: int) -> str:
        words, folder = self.words, self.words.folder()
        if not scope.is_certain:
            return self.statement(scope, depth)
        if words.random() < 0.5:
            code = f"{words.choice(['cd', 'cd --', 'pushd'])} {words.spell(folder, scope)}"
            scope.cwd = folder
            return code
        name = words.choice(["dir", "out"])
        value = (
            words.choice(["~", "$HOME"]) + "/" + words.literal(str(folder.relative_to(words.home)))
        )
        scope.variables[name] = folder
        return f"{words.choice(['', '', 'export '])}{name}={value}"

    def isolated(self, scope: Scope, depth: int) -> str:
        """In another process, so its `cd` and its variables end with it."""
        if self.words.random() < 0.25:
            return f"{self.shell} -uc {shlex.quote(self.block(Scope(scope.cwd), depth))}"
        forms = ["( @)", "( @)", "{ @} | cat", 'echo "$( @)"', "{ { @} & wait; }"]
        form = self.form(forms, bash=["true | { @}"], zsh=zsh_forms.ISOLATED)
        return form.replace("@", ended(self.block(scope.child(), depth)))

    def grouped(self, scope: Scope, depth: int) -> str:
        """In this process, exactly once."""
        if self.words.random() < 0.15:
            return f"eval {shlex.quote(self.block(scope, depth))}"
        name = self.words.name("step")
        forms = [
            "{ @}",
            f"{{ @}} > {self.fill('NEW', scope)}",
            f"{{ {name}() {{ @}}; {name}; }}",
            f"{{ function {name} {{ @}}\n{name}; }}",
            "if true; then @fi",
        ]
        form = self.form(forms, bash=[], zsh=zsh_forms.GROUPED)
        return form.replace("@", ended(self.block(scope, depth)))

    def repeated(self, scope: Scope, depth: int) -> str:
        """A loop of one round, since a second `rm` or `mv` of the same path would fail."""
        forms = [
            "for round in once; do @done",
            "while true; do @break; done",
            "echo line | while read -r line; do @done",
            "until false; do @break; done",
        ]
        form = self.form(forms, bash=[], zsh=zsh_forms.REPEATED)
        return form.replace("@", ended(self.block(scope.child(is_certain=False), depth)))

    def conditional(self, scope: Scope, depth: int) -> str:
        if len(self.flags) == MAX_FLAGS:
            return self.grouped(scope, depth)
        self.flags.append(self.words.home / self.words.name("flag"))
        flag, name = f"~/{self.flags[-1].name}", self.words.name("f")
        form = self.form(
            [
                f"if grep -q on {flag}; then @fi",
                f"if ! grep -q on {flag}; then @else @fi",
                f"{{ grep -q on {flag} || {{ @}}; }}",
                f"{{ grep -q on {flag} && {{ @}}; true; }}",
                f'case "$(tac {flag})" in on) @ ;; *) @ ;; esac',
                f"(if grep -q on {flag}; then cd DIR; fi; touch {name})",
                f'(if grep -q on {flag}; then to=NEW; else to=NEW; fi; touch "$to")',
            ],
            bash=[],
            zsh=[form.replace("FLAG", flag) for form in zsh_forms.CONDITIONAL],
        )

        def arm(mark: re.Match[str]) -> str:
            code = self.block(scope.child(is_certain=False), depth)
            return code + mark[1] if mark[1] else ended(code)

        return re.sub(r"@( ;;)?", arm, self.fill(form, scope))
