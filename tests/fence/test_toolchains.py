"""From an empty home, each toolchain fetches, builds and tests inside the fence."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from fenced import Agent

slow = pytest.mark.slow

OWN_VARIABLES = """
    CARGO_HOME CARGO_TARGET_DIR npm_config_cache npm_config_store_dir YARN_GLOBAL_FOLDER
    YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR PYTHONPYCACHEPREFIX UV_CACHE_DIR GOCACHE
    GOMODCACHE GOPATH CCACHE_DIR PRE_COMMIT_HOME PLAYWRIGHT_BROWSERS_PATH
"""
XDG_VARIABLES = "XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CONFIG_HOME"


@pytest.fixture(
    autouse=True,
    params=[
        pytest.param("", id="usual"),
        pytest.param(OWN_VARIABLES, id="moved", marks=slow),
        pytest.param(XDG_VARIABLES, id="xdg", marks=slow),
    ],
)
def caches(agent: Agent, request: pytest.FixtureRequest) -> None:
    """Each variable names a folder that does not exist yet."""
    agent.env |= {name: str(agent.root / "moved" / name) for name in request.param.split()}


def test_cargo(agent: Agent):
    own_settings = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "config.toml"
    agent.write(
        {
            ".cargo/config.toml": own_settings.read_text() if own_settings.exists() else "",
            "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": """
                /// ```
                /// assert_eq!(app::shown(7), "7");
                /// ```
                pub fn shown(number: u8) -> String { itoa::Buffer::new().format(number).into() }
            """,
        }
    )
    assert "1 passed" in agent.does("cargo add itoa@1", "cargo build", "cargo test", "cargo doc")


@pytest.mark.parametrize(
    ("program", "adding"),
    [
        ("npm", "install"),
        ("pnpm", "add"),
        ("yarn", "add"),
        pytest.param("yarnpkg", "add --registry $npm_config_registry", id="yarn1", marks=slow),
        ("bun", "add"),
    ],
)
def test_javascript(agent: Agent, program: str, adding: str):
    scripts = {"build": "esbuild app.js --bundle --platform=node --outfile=out.js"}
    scripts["test"] = "node out.js"
    agent.write(
        {
            "package.json": json.dumps({"name": "app", "private": True, "scripts": scripts}),
            "app.js": 'console.log("a minute is", require("ms")("1m"));',
        }
    )
    printed = agent.does(
        f"{program} {adding} ms@2 esbuild@0.25", f"{program} run build", f"{program} run test"
    )
    assert "a minute is 60000" in printed


@pytest.mark.parametrize("is_on_path", [False, True], ids=["bare", "on-path"])
def test_pnpm_goes_on_with_the_users_store(agent: Agent, is_on_path: bool):
    if is_on_path:
        folder = agent.home / ".local/share/pnpm"
        agent.env |= {"PNPM_HOME": str(folder), "PATH": f"{folder}:{agent.env['PATH']}"}
    agent.write({"package.json": json.dumps({"scripts": {"test": "node -e 'require(`ms`)'"}})})
    agent.as_user(f"cd {agent.workspace} && pnpm add is-number@7")
    agent.does("pnpm add ms@2", is_fenced=not is_on_path)
    agent.does("pnpm test")


PYTHON_PROJECT = {
    "pyproject.toml": """
        [project]
        name = "app"
        version = "0.1.0"
        description = "An app"
        dependencies = ["six", "pytest"]
        [build-system]
        requires = ["flit_core"]
        build-backend = "flit_core.buildapi"
    """,
    "app.py": "import six\n\nTEXT = six.ensure_str(b'text')\n",
    "test_app.py": "import app\n\ndef test_text():\n    assert app.TEXT == 'text'\n",
}


def test_pip(agent: Agent):
    agent.write(PYTHON_PROJECT)
    printed = agent.does("python3 -m venv .venv", ".venv/bin/pip install .", ".venv/bin/pytest")
    assert "1 passed" in printed


def test_uv(agent: Agent):
    agent.write(PYTHON_PROJECT)
    commands = ["uv sync", "uv build", "uv run pytest", "uv tool run pytest --version"]
    assert "1 passed" in agent.does(*commands)


@slow
def test_go(agent: Agent):
    # Debian's copy of a module is served as a proxy, so that no Go registry is needed.
    module, version = "github.com/google/uuid", "v1.3.0"
    source, served = Path("/usr/share/gocode/src") / module, agent.root / "proxy" / module / "@v"
    served.mkdir(parents=True)
    (served / f"{version}.info").write_text(json.dumps({"Version": version}))
    shutil.copy(source / "go.mod", served / f"{version}.mod")
    with zipfile.ZipFile(served / f"{version}.zip", "w") as archive:
        for file in source.iterdir():
            archive.write(file, f"{module}@{version}/{file.name}")
    agent.env |= {"GOPROXY": (agent.root / "proxy").as_uri(), "GOSUMDB": "off"}
    agent.write(
        {
            "app.go": f'package main\nimport "{module}"\nfunc main() {{ uuid.New() }}',
            "app_test.go": 'package main\nimport "testing"\nfunc TestMain_(*testing.T) { main() }',
        }
    )
    commands = ["go mod init app", f"go get {module}@{version}", "go build", "go vet", "go test"]
    assert "PASS" in agent.does(*commands)


def maven_entries(tag: str, *coordinates: str) -> str:
    entry = "<{0}><groupId>{1}</groupId><artifactId>{2}</artifactId><version>{3}</version></{0}>"
    return "".join(entry.format(tag, *each.split(":")) for each in coordinates)


@slow
def test_maven(agent: Agent):
    # Debian's repository stands in for the central one.
    served = Path("/usr/share/maven-repo")
    plugins = [
        f"org.apache.maven.plugins:{folder.name}:{newest.name}"
        for name in ("resources", "compiler", "surefire", "jar", "install")
        for folder in [served / f"org/apache/maven/plugins/maven-{name}-plugin"]
        for newest in [max(folder.iterdir(), key=lambda it: list(map(int, it.name.split("."))))]
    ]
    libraries = ["junit:junit:4.x", "org.apache.commons:commons-lang3:3.x"]
    agent.write(
        {
            "settings.xml": f"""<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf>
                <url>{served.as_uri()}</url></mirror></mirrors></settings>""",
            "pom.xml": f"""<project><modelVersion>4.0.0</modelVersion>
                <groupId>org.example</groupId><artifactId>app</artifactId><version>1</version>
                <properties><maven.compiler.release>11</maven.compiler.release></properties>
                <dependencies>{maven_entries("dependency", *libraries)}</dependencies>
                <build><plugins>{maven_entries("plugin", *plugins)}</plugins></build></project>""",
            "src/main/java/App.java": """class App { static String name() {
                return org.apache.commons.lang3.StringUtils.capitalize("app"); } }""",
            "src/test/java/AppTest.java": """public class AppTest { @org.junit.Test
                public void name() { org.junit.Assert.assertEquals("App", App.name()); } }""",
        }
    )
    # Java takes the home from the system's list of users.
    agent.env["MAVEN_OPTS"] = f"-Duser.home={agent.home}"
    assert "Tests run: 1, Failures: 0" in agent.does("mvn --batch-mode -s settings.xml install")
    assert (agent.home / ".m2/repository/org/example/app/1/app-1.jar").exists()


def test_make_with_ccache(agent: Agent):
    agent.write(
        {
            "app.c": "int main(void) { return 0; }\n",
            "Makefile": "CC = ccache cc\ncheck: app\n\t./app\napp: app.o\n",
        }
    )
    printed = agent.does("make", "make --always-make", "ccache --print-stats")
    assert "direct_cache_hit\t1" in printed


@slow
def test_pre_commit(agent: Agent):
    hook = {"id": "json", "name": "json", "entry": "check-json", "files": "json$"}
    hook |= {"language": "python", "additional_dependencies": ["pre-commit-hooks"]}
    settings = {"repos": [{"repo": "local", "hooks": [hook]}]}
    agent.write({".pre-commit-config.yaml": json.dumps(settings), "data.json": "{}\n"})
    printed = agent.does(
        "pre-commit install", "git add .", "pre-commit run --all-files", "git commit -m Check"
    )
    assert printed.count("Passed") == 2


@slow
def test_playwright(agent: Agent):
    options = {"executablePath": shutil.which("chromium"), "args": ["--disable-quic"]}
    agent.write(
        {
            "package.json": "{}",
            "page.spec.js": f"""
                const {{ test, expect }} = require("@playwright/test");
                test.use({{ launchOptions: {json.dumps(options)}, trace: "on" }});
                test("a click", async ({{ page }}) => {{
                  await page.setContent(`<button onclick="this.innerText = 'Done'">Go</button>`);
                  await page.getByRole("button").click();
                  await expect(page.getByRole("button")).toHaveText("Done");
                  await page.screenshot({{ path: "page.png" }});
                }});
            """,
        }
    )
    assert "1 passed" in agent.does("npm install @playwright/test@1", "npx playwright test")
