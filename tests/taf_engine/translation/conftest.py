from dataclasses import replace

import pytest

from taf_engine.options import Options
from taf_engine.text.glossary import Glossary
from tests.support.scripted import Record


@pytest.fixture
def real_translation(real, loader):
    """Translates a text with the test models, a word at a time."""

    def translate(text, rows=(), **options):
        models = replace(loader.load(Options(**real, **options)), glossary=Glossary(rows))
        return " ".join(Record(models, **options).say(text, last=True).translations)

    return translate
