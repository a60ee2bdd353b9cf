"""How each family of translators is told which pair to translate, by the model's own files."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from taf_engine.errors import TafError
from taf_engine.options import Options
from taf_engine.text.languages import LANGUAGES, Language, language

if TYPE_CHECKING:  # the catalogue imports this file, and has no use for the tokenizers' libraries
    from taf_engine.models.translators.vocabulary import Vocabulary


@dataclass(frozen=True)
class Prompt:
    """The tokens around a source, and those that its translation is forced to open with."""

    before: tuple[int, ...]
    after: tuple[int, ...]
    forced: tuple[int, ...] = ()


def prompt_for(vocabulary: Vocabulary, source: str, target: str) -> Prompt | None:
    """None if the model does not translate this pair."""
    family = (
        _chat if "chat" in vocabulary.facts else ENCODER_DECODERS[vocabulary.config["model_type"]]
    )
    return family(vocabulary, language(source), language(target))


def _marian(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt | None:
    own_source, own_target = (
        vocabulary.settings.get(side) for side in ("source_lang", "target_lang")
    )
    known = {
        code for each in LANGUAGES.values() for code in _codes(each)
    }  # the rest name groups, such as "roa"
    if any(
        own in known and own not in _codes(wanted)
        for own, wanted in ((own_source, source), (own_target, target))
    ):
        return None
    # A model with several targets picks one at random unless it is given that target's tag.
    tags = [
        vocabulary.tags[tag] for code in _codes(target) if (tag := f">>{code}<<") in vocabulary.tags
    ]
    if (
        not tags
        and own_target not in _codes(target)
        and any(tag.startswith(">>") for tag in vocabulary.tags)
    ):
        return None
    return Prompt(
        tuple(tags[:1]), (vocabulary.tags["</s>"],), (vocabulary.config["decoder_start_token_id"],)
    )


def _t5(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt | None:
    config = vocabulary.config
    tasks = {
        key: task
        for key, task in (config.get("task_specific_params") or {}).items()
        if "translation_" in key
    }
    if "<2en>" in vocabulary.tags:  # MADLAD, which finds the source language by itself
        if (task := f"<2{target.code}>") not in vocabulary.tags:
            return None
    elif own := tasks.get(f"translation_{source.code}_to_{target.code}"):
        task = own["prefix"].strip()
    elif tasks and "gated" not in config.get("feed_forward_proj", ""):
        return None  # the original T5 knows only the pairs in its config
    elif vocabulary.unknown in vocabulary.encode(source.common_letters + target.common_letters):
        return None
    else:  # Flan-T5, which follows instructions
        task = f"translate {source.name} to {target.name}:"
    return Prompt(
        tuple(vocabulary.encode_prompt(task)),
        (vocabulary.end,),
        (config["decoder_start_token_id"],),
    )


def _m2m100(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt | None:
    """M2M100 writes German as "__de__", and NLLB, which has the same architecture, as "deu_Latn"."""

    def tag(wanted: Language) -> int | None:
        names = [f"__{wanted.code}__", *_codes(wanted)]
        names += [name for name in vocabulary.tags if name.startswith(f"{wanted.long_code}_")]
        return next((vocabulary.tags[name] for name in names if name in vocabulary.tags), None)

    if (source_tag := tag(source)) is None or (target_tag := tag(target)) is None:
        return None
    forced = (vocabulary.config["decoder_start_token_id"], target_tag)
    if vocabulary.settings.get("legacy_behaviour"):
        return Prompt((), (vocabulary.end, source_tag), forced)
    return Prompt((source_tag,), (vocabulary.end,), forced)


def _chat(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt:
    """The request that Tower was tuned on, which other chat models follow too. The source brings its line break."""
    opening, closing = vocabulary.facts["chat"]
    request = f"{opening}Translate the following text from {source.name} into {target.name}.\n{source.name}:"
    # Cut alone, the closing would get the space that some tokenizers put before a text.
    after = vocabulary.encode_prompt(f"x\n{target.name}:{closing}")[
        len(vocabulary.encode_prompt("x\n")) :
    ]
    return Prompt(tuple(vocabulary.encode_prompt(request)), tuple(after))


ENCODER_DECODERS: dict[str, Callable[[Vocabulary, Language, Language], Prompt | None]] = {
    "marian": _marian,
    "t5": _t5,
    "m2m_100": _m2m100,
}


def _codes(wanted: Language) -> tuple[str, ...]:
    return (*wanted.model_tags, wanted.code, wanted.long_code)


def unsupported(name: str, options: Options) -> TafError:
    return TafError(f"The model {name} does not translate {pair_name(options)}.")


def pair_name(options: Options) -> str:
    return f"{language(options.source).name} to {language(options.target).name}"
