"""Making an installed model and its runners ready for their role, and warming them up."""

from collections.abc import Callable
from typing import Any

from taf_engine.events import Emit, Notice, Progress
from taf_engine.models import recognisers
from taf_engine.models.language.causal import CausalModel
from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.store import installs
from taf_engine.models.translators.anchors import anchor
from taf_engine.models.translators.chat import as_language_model
from taf_engine.models.translators.factory import translator_for
from taf_engine.models.translators.prompts import pair_name, prompt_for, unsupported
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.options import Options
from taf_engine.protocols import LanguageModel, Recogniser, Translator
from taf_engine.text.languages import AUTO

type Runners = dict[str, Runner]


def open_translator(
    model: installs.Installed, runners: Runners, options: Options, device: str, emit: Emit
) -> Translator:
    vocabulary = Vocabulary(model.folder)
    prompt = prompt_for(vocabulary, options.source, options.target)
    if prompt is None:
        raise unsupported(model.name, options)
    translator = translator_for(vocabulary, runners, prompt)
    progress = Progress(f"Finding where {model.name} looks as it translates")
    anchor(translator, options.source, options.target, lambda: emit(progress))
    if not translator.anchored:
        text = (
            f"The attention of {model.name} does not reliably show which word it is translating "
            f"from {pair_name(options)}, so the anchored policy uses a safe vote, "
            "which waits longer."
        )
        emit(Notice(text))
    _ = translator.start(["Warm up."], []).probabilities
    return translator


def open_language_model(
    model: installs.Installed, runners: Runners, options: Options, device: str, emit: Emit
) -> LanguageModel:
    runner = as_language_model(runners["attend"]) if "attend" in runners else runners["continue"]
    language_model = CausalModel(model.folder, TokenTree(runner))
    language_model.sample("", "Warm up", options, 0, lambda _: True)
    return language_model


def open_recogniser(
    model: installs.Installed, runners: Runners, options: Options, device: str, emit: Emit
) -> Recogniser:
    from taf_engine.speech import recording  # which is slow to import

    spoken = "en" if options.source == AUTO else options.source
    recogniser = recognisers.open_recogniser(model.folder, runners, spoken, device != "cpu")
    # Libraries that clash do so only at the first real words, so silence would prove nothing.
    recogniser.rehearse(next(recording.decode(recording.SAMPLE, 1.0)))
    return recogniser


OPENERS: dict[str, Callable[[installs.Installed, Runners, Options, str, Emit], Any]] = {
    "mt": open_translator,
    "lm": open_language_model,
    "asr": open_recogniser,
}
