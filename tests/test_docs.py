import re
from dataclasses import fields
from pathlib import Path

from taf_engine import events
from taf_engine.models import catalogue
from taf_engine.options import Options, flag

DOCS = Path(__file__).parent.parent / "docs"


def test_the_library_examples_run(real, monkeypatch, capsys):
    monkeypatch.setattr(catalogue, "candidates", lambda role, *_: [real[role]])
    exec("\n".join(re.findall(r"```python\n(.*?)```", (DOCS / "library.md").read_text("utf-8"), re.DOTALL)), {})
    assert re.match(r"Ich .*Berlin\..*Dank", capsys.readouterr().out)


def test_every_option_and_event_is_documented():
    commands, described = ((DOCS / name).read_text("utf-8") for name in ("commands.md", "events.md"))
    assert [flag(option) for option in fields(Options) if f"`{flag(option)}" not in commands] == []
    assert [kind.type for kind in events.Event.__subclasses__() if f"`{kind.type}`" not in described] == ["progress"]
