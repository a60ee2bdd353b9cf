"""Which kind of translator runs a model."""

from collections.abc import Mapping

from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.translators.base import ModelTranslator
from taf_engine.models.translators.chat import ChatTranslator
from taf_engine.models.translators.encoder_decoder import EncoderDecoderTranslator
from taf_engine.models.translators.prompts import Prompt
from taf_engine.models.translators.vocabulary import Vocabulary


def translator_for(
    vocabulary: Vocabulary, runners: Mapping[str, Runner], prompt: Prompt
) -> ModelTranslator:
    if "chat" in vocabulary.facts:
        return ChatTranslator(vocabulary, runners, prompt)
    return EncoderDecoderTranslator(vocabulary, runners, prompt)
