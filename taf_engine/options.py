"""Every setting of a run, defined once for the library, the commands and the window."""

from dataclasses import Field, dataclass, field, fields
from typing import Any

from taf_engine.addresses import check_address
from taf_engine.errors import TafError
from taf_engine.text.languages import AUTO, LANGUAGES, language

POLICIES = {
    "anchored": "Futures vote, and only on what was heard",
    "taf": "Futures vote, as in the paper",
    "ralcp": "The beams of every future vote",
    "wait-k": "Stay a fixed number of words behind",
    "local-agreement": "Commit what two translations in a row agree on",
    "hold-n": "Commit all but the last tokens",
    "alignatt": "Follow the translator's attention, with no futures",
    "sentence": "Wait for the end of each sentence",
}
"""Each has a file of its name in `policies/`."""
MOST_CONTEXT_TOKENS = 4096


def _option(default: Any, text: str, **rules: Any) -> Any:
    return field(default=default, metadata={"help": text, **rules})


def flag(option: Field[Any]) -> str:
    return "--" + str(option.metadata.get("flag", option.name.replace("_", "-")))


@dataclass(frozen=True, kw_only=True)
class Options:
    source: str = _option(
        "en", "language that is spoken or typed; auto finds it from the first speech", flag="from"
    )
    target: str = _option(
        "de",
        "languages of the captions, as de or de,fr; that of --from gives plain captions",
        flag="to",
    )
    asr: str = _option(
        "", "speech recogniser: a hub id or a folder (default: the catalogue's best)"
    )
    lm: str = _option(
        "",
        "language model that imagines futures, or a server's URL (default: the catalogue's best)",
    )
    mt: str = _option("", "translation model (default: the catalogue's best)")
    glossary: str = _option("", "CSV or TSV of terms that must come out as given", metavar="FILE")
    device: str = _option("auto", "where the models run", choices=("auto", "cpu", "cuda", "mps"))
    precision: str = _option(
        "auto",
        "auto uses 8-bit weights on a CPU; float32 is the slower reference",
        choices=("auto", "float32"),
    )
    policy: str = _option("anchored", "when to commit a word", choices=tuple(POLICIES))
    futures: int = _option(4, "futures to imagine for each word, the paper's n", limits=(0, 64))
    future_tokens: int = _option(6, "tokens in each future, the paper's l", limits=(1, 64))
    top_k: int = _option(10, "sample each token of a future from this many", limits=(1, 1000))
    threshold: float = _option(
        0.85, "support that commits a word, the paper's tau", limits=(0.01, 1)
    )
    context_tokens: int = _option(
        96,
        "most tokens of earlier sentences for the language model",
        limits=(0, MOST_CONTEXT_TOKENS),
    )
    notes: str = _option(
        "", "a talk's title, speakers and abstract, for its names and its futures", metavar="FILE"
    )
    held_tokens: int = _option(
        2,
        "alignatt: last source tokens that no word may rest on; hold-n: last tokens to hold",
        limits=(1, 64),
    )
    wait: int = _option(3, "wait-k: words to read before the first is written, k", limits=(1, 100))
    stride: int = _option(1, "wait-k: words to write for each one read, n", limits=(1, 16))
    segment: int = _option(
        1, "local-agreement: words to read between two translations", limits=(1, 100)
    )
    beams: int = _option(4, "ralcp: beams for each future", limits=(1, 64))
    guess_threshold: float = _option(
        0.2,
        "work ahead on a next word that is at least this likely; 1 turns that off",
        limits=(0, 1),
    )
    seed: int = _option(0, "the same seed repeats a run", limits=(0, 2**63 - 1))

    def __post_init__(self) -> None:
        check_address(self.lm)
        if not self.targets or AUTO in self.targets:
            raise TafError(f"--to takes one or more of: {', '.join(sorted(LANGUAGES))}.")
        for target in self.targets:
            language(target)
        if self.source != AUTO:
            language(self.source)
        for option in fields(self):
            value = getattr(self, option.name)
            choices, limits = option.metadata.get("choices"), option.metadata.get("limits")
            if choices and value not in choices:
                raise TafError(
                    f"{flag(option)} must be one of {', '.join(choices)}, not {value!r}."
                )
            if limits and not limits[0] <= value <= limits[1]:
                raise TafError(
                    f"{flag(option)} must be between {limits[0]} and {limits[1]}, not {value}."
                )

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.target.replace(",", " ").split()))

    @property
    def translated(self) -> set[str]:
        """The targets that need a translator."""
        return set(self.targets) - {self.source}

    @property
    def translates(self) -> bool:
        return bool(self.translated)
