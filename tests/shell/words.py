"""Choosing paths in a throwaway home, and the many ways to spell one in a shell."""

import itertools
import os
import random
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

WORKSPACE = "code/app"
NEIGHBOUR = "code/other"
# These, the link and each folder's SOURCE are never changed, so every `cd` and read succeeds.
FOLDERS = [
    WORKSPACE,
    f"{WORKSPACE}/src",
    f"{WORKSPACE}/src/deep",
    f"{WORKSPACE}/my docs",
    NEIGHBOUR,
    f"{NEIGHBOUR}/lib",
]
LINK = f"{WORKSPACE}/link"  # to NEIGHBOUR
SOURCE = "source.txt"
ODD_STEMS = ["a b", "it's", 'q"', "$x", "n#", "é", "s*", "x;y", "p>q", "(r)", "{c,d}", "w&"]


@dataclass
class Scope:
    """What the shell knows at one point of a command."""

    cwd: Path
    variables: dict[str, Path] = field(default_factory=dict)  # each holds a folder
    # Code that may not run leaves the directory and the variables as it found them.
    is_certain: bool = True

    def child(self, *, is_certain: bool = True) -> "Scope":
        return replace(self, variables=dict(self.variables), is_certain=is_certain)


class Words(random.Random):
    def __init__(self, seed: int, home: Path) -> None:
        super().__init__(seed)
        self.home = home
        self.files: list[Path] = []
        """What must exist before the command runs."""
        self._numbers = itertools.count(10)

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def folder(self) -> Path:
        return self.home / self.choice(FOLDERS)

    def new(self, suffix: str = ".txt") -> Path:
        """No path is given out twice, so one change never undoes or hides another."""
        stem = self.choice(ODD_STEMS) if self.random() < 0.25 else "f"
        return self.folder() / f"{self.name(stem)}{suffix}"

    def existing(self) -> Path:
        self.files.append(self.new())
        return self.files[-1]

    def filled_folder(self) -> Path:
        folder = self.new("")
        self.files += [folder / "one.txt", folder / "two.log", folder / "sub/three.txt"]
        return folder

    def literal(self, text: str) -> str:
        """The text as one word, or as part of one, in some style of quoting."""
        if re.fullmatch(r"[\w./-]+", text) and self.random() < 0.6:
            return text
        cut = self.randrange(len(text))
        return self.choice(
            [
                "'" + text.replace("'", r"'\''") + "'",
                '"' + re.sub(r'(["$`\\])', r"\\\1", text) + '"',
                re.sub(r"([^\w./-])", r"\\\1", text),
                "$'" + text.replace("'", r"\'") + "'",
                shlex.quote(text[:cut]) + shlex.quote(text[cut:]),
            ]
        )

    def spell(self, path: Path, scope: Scope) -> str:
        """One word that names the path."""

        def below(word: str, folder: Path) -> str:
            return f"{word}/{self.literal(os.path.relpath(path, folder))}"

        def relative(target: Path) -> str:
            return self.literal(os.path.relpath(target, scope.cwd))

        ways: list[Callable[[], str]] = [
            *[lambda: relative(path)] * 5,
            lambda: self.literal(str(path)),
            lambda: below(self.choice(["~", "$HOME", '"${HOME}"', '"${UNSET:-$HOME}"']), self.home),
            lambda: below(self.choice([".", '"$PWD"', '"$(pwd)"', '"`pwd`"']), scope.cwd),
            lambda: below(f'"$(dirname {relative(path.parent / SOURCE)})"', path.parent),
            lambda: below(relative(self.home / WORKSPACE / "src") + "/..", self.home / WORKSPACE),
        ]
        if scope.variables:
            name = self.choice(list(scope.variables))
            word = self.choice(['"$N"', '"${N}"', '"${N:?}"', '"${N%/}"', '"${N:-none}"'])
            ways += [lambda: below(word.replace("N", name), scope.variables[name])] * 6
        # Bash and the kernel read `..` differently after a `cd` through a link.
        if path.is_relative_to(self.home / NEIGHBOUR) and not self._is_folder(path):
            ways.append(lambda: below(relative(self.home / LINK), self.home / NEIGHBOUR))
        return self.choice(ways)()

    def _is_folder(self, path: Path) -> bool:
        return str(path.relative_to(self.home)) in FOLDERS

    def pattern(self, scope: Scope) -> str:
        """A glob or a brace list that names two files, and passes over a third."""
        folder, stem = self.folder(), self.name("g")
        self.files += [folder / f"{stem}-{end}" for end in ("a.dat", "b.dat", "cc.keep")]
        end = self.choice(["*.dat", "?.*", "[ab].dat", "[!c]*", "{a,b}.dat", "{a..b}.d*"])
        return f"{self.spell(folder, scope)}/{stem}-{end}"
