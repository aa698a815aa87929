"""Content guards: a warning lets the write land, and a denial stops it."""

from rig import Host, Shell, World, Write

# In pieces, so that this file holds no credential.
FAKE_TOKEN = "".join(["gh", "p_", "Zk3Q9vB1xT7m", "R4nW8cY2hL6d", "F0sJ5gP1aE9u"])


def test_a_warning_reaches_the_model_once_and_the_write_lands(host: Host, world: World):
    code = "print(eval(input()))\n"

    with host.session() as session:
        session.play(Write("calc.py", code))
        assert (world.repo / "calc.py").read_text() == code
        assert session.window().count("unsafe-eval/") == 1

        session.play(Shell(f"cat >> calc.py <<'EOF'\n{code}EOF"))
        assert session.window().count("unsafe-eval/") == 1

        session.play(Shell("cat > calc.js <<'EOF'\neval(process.argv[2]);\nEOF"))
        assert (world.repo / "calc.js").exists()
        assert session.window().count("unsafe-eval/") == 2


def test_a_credential_is_stopped_however_it_is_written(host: Host, world: World):
    line = f'token = "{FAKE_TOKEN}"\n'

    results = host.play(Write("config.py", line), Shell(f"cat > config.py <<'EOF'\n{line}EOF"))

    assert not (world.repo / "config.py").exists()
    for result in results:
        assert "secrets/credential" in result.output
        assert not result.prompted
    for kept in world.store.rglob("*"):
        assert kept.is_dir() or FAKE_TOKEN.encode() not in kept.read_bytes(), kept
