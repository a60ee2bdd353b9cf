import re
import tomllib
from dataclasses import fields
from pathlib import Path

from taf_engine import events
from taf_engine.models.store import catalogue
from taf_engine.options import Options, flag

DOCS = Path(__file__).parent.parent / "docs"


def test_the_library_examples_run(real, monkeypatch, capsys):
    monkeypatch.setattr(catalogue, "candidates", lambda role, *_: [real[role]])
    exec(
        "\n".join(
            re.findall(r"```python\n(.*?)```", (DOCS / "library.md").read_text("utf-8"), re.DOTALL)
        ),
        {},
    )
    assert re.match(r"Ich .*Berlin\.1\n00:00:0.* --> .*Dank", capsys.readouterr().out, re.DOTALL)


def test_every_option_and_event_is_documented():
    commands, described = (
        (DOCS / name).read_text("utf-8") for name in ("commands.md", "events.md")
    )
    assert [flag(option) for option in fields(Options) if f"`{flag(option)}" not in commands] == []
    assert [
        kind.type for kind in events.Event.__subclasses__() if f"`{kind.type}`" not in described
    ] == ["progress"]


def test_every_link_leads_to_a_file_and_a_heading():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (name or page.name)
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                ], page.name


def test_ci_runs_the_readmes_test_command():
    readme, script = ((DOCS.parent / name).read_text("utf-8") for name in ("README.md", ".ci/run"))
    (command,) = (line for line in readme.splitlines() if line.endswith(" pytest"))
    assert command in script.splitlines()


def test_the_wheel_holds_every_package():
    root = DOCS.parent
    listed = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"][
        "packages"
    ]
    folders = [path.parent for top in ("app", "taf_engine") for path in (root / top).rglob("*.py")]
    assert {".".join(folder.relative_to(root).parts) for folder in folders} == set(listed) - {
        "app.resources"
    }
