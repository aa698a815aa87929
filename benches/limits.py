"""Time the hook on commands made to reach its limits. They are text for the hook; none is run."""

import argparse

from benches.boundary.world import build
from benches.hook import Bench
from benches.product import add_bin_option
from benches.timing import Job, print_table, rounds

FILES = 30_000
LOOPS = "for a in {1..99}; do for b in {1..99}; do for c in {1..99}; do %s; done; done; done"
CODE = "value = compute(left, right) + offset\n"
COMMANDS = {
    "20,000 nested substitutions": "$(" * 20_000 + ")" * 20_000,
    "40 nested substitutions around 60 KB": "echo $(" * 40 + "a " * 30_000 + ")" * 40,
    "20,000 nested conditionals": "if " * 20_000 + "a",
    "100,000 commands": "touch a; " * 100_000,
    "30,000 operands": "touch" + " a" * 30_000,
    "30,000 denied operands": "cd ~; touch" + " a" * 30_000,
    "20,000 quoted variables": "echo" + ' "$a"' * 12_000,
    "Braces for 96 million words": "touch {1..99}{1..99}{1..99}{1..99}",
    "A million turns of a loop": LOOPS % "echo $a >> $a$b$c",
    "A variable doubled 60 times": "a=xx; " + "a=$a$a; " * 60 + "touch $a",
    "Endless `eval`": "eval " * 10_000,
    f"A glob over {FILES:,} files": "rm many/*/*",
    f"`find` over {FILES:,} files": "find . -name '*.txt' -exec sed -i s/a/b/ {} +",
    "1 MB heredoc into a file": f"cat > a.py <<'E'\n{CODE * 27_000}E",
    "1 MB heredoc with variables": "cat > a.sh <<E\n" + 'echo "$HOME" $(pwd)\n' * 50_000 + "E",
    "1 MB inline script": f"python3 - <<'E'\n{CODE * 27_000}E",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--runs", type=rounds, default=10, help="per command (default: 10)")
    args, rows = parser.parse_args(), []
    with build() as world:
        for number in range(FILES):
            folder = world["WS"] / f"many/{number // 300}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.txt").write_text("a\n")
        bench = Bench(world, args, world.env)
        for label, text in COMMANDS.items():
            call = bench.payload("PreToolUse", tool_name="Bash") | {"tool_input": {"command": text}}
            stdin = bench.save(call)
            times = bench.measure(stdin, {"hook": Job(bench.product.hook("claude"), stdin)})
            rows.append([label, f"{times['hook'].median:.1f}"])
    print_table(["Command", "Median, ms"], rows)


if __name__ == "__main__":
    main()
