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
    if "chat" in vocabulary.facts:
        return _chat(vocabulary, language(source), language(target))
    family = ENCODER_DECODERS[vocabulary.config["model_type"]]
    return family(vocabulary, language(source), language(target))


def _marian(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt | None:
    own_source = vocabulary.settings.get("source_lang")
    own_target = vocabulary.settings.get("target_lang")
    if _names_another(own_source, source) or _names_another(own_target, target):
        return None
    names = [f">>{code}<<" for code in _codes(target)]
    tags = [vocabulary.tags[name] for name in names if name in vocabulary.tags]
    # A model with several targets picks one at random unless it is given that target's tag.
    has_tags = any(name.startswith(">>") for name in vocabulary.tags)
    needs_tag = has_tags and own_target not in _codes(target)
    if needs_tag and not tags:
        return None
    return Prompt(
        before=tuple(tags[:1]),
        after=(vocabulary.tags["</s>"],),
        forced=(vocabulary.config["decoder_start_token_id"],),
    )


def _names_another(code: str | None, wanted: Language) -> bool:
    """A code that no language has names a group, such as "roa", which may hold the wanted one."""
    is_language = any(code in _codes(each) for each in LANGUAGES.values())
    return is_language and code not in _codes(wanted)


def _t5(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt | None:
    task = _t5_task(vocabulary, source, target)
    if task is None:
        return None
    return Prompt(
        before=tuple(vocabulary.encode_prompt(task)),
        after=(vocabulary.end,),
        forced=(vocabulary.config["decoder_start_token_id"],),
    )


def _t5_task(vocabulary: Vocabulary, source: Language, target: Language) -> str | None:
    if "<2en>" in vocabulary.tags:  # MADLAD, which finds the source language by itself
        tag = f"<2{target.code}>"
        return tag if tag in vocabulary.tags else None
    tasks = vocabulary.config.get("task_specific_params") or {}
    task = tasks.get(f"translation_{source.code}_to_{target.code}")
    if task:
        return str(task["prefix"]).strip()
    lists_pairs = any("translation_" in name for name in tasks)
    if lists_pairs and "gated" not in vocabulary.config.get("feed_forward_proj", ""):
        return None  # the original T5 knows only the pairs in its config
    if vocabulary.unknown in vocabulary.encode(source.common_letters + target.common_letters):
        return None
    return f"translate {source.name} to {target.name}:"  # Flan-T5, which follows instructions


def _m2m100(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt | None:
    """M2M100 writes German as "__de__", and NLLB, of the same architecture, as "deu_Latn"."""

    def tag(wanted: Language) -> int | None:
        names = [f"__{wanted.code}__", *_codes(wanted)]
        names += [name for name in vocabulary.tags if name.startswith(f"{wanted.long_code}_")]
        return next((vocabulary.tags[name] for name in names if name in vocabulary.tags), None)

    source_tag, target_tag = tag(source), tag(target)
    if source_tag is None or target_tag is None:
        return None
    forced = (vocabulary.config["decoder_start_token_id"], target_tag)
    if vocabulary.settings.get("legacy_behaviour"):
        return Prompt((), (vocabulary.end, source_tag), forced)
    return Prompt((source_tag,), (vocabulary.end,), forced)


def _chat(vocabulary: Vocabulary, source: Language, target: Language) -> Prompt:
    """The request that Tower was tuned on, which other chat models follow too.

    The source brings its line break.
    """
    opening, closing = vocabulary.facts["chat"]
    request = f"Translate the following text from {source.name} into {target.name}."
    before = vocabulary.encode_prompt(f"{opening}{request}\n{source.name}:")
    # Cut alone, the closing would get the space that some tokenizers put before a text.
    filler = vocabulary.encode_prompt("x\n")
    after = vocabulary.encode_prompt(f"x\n{target.name}:{closing}")[len(filler) :]
    return Prompt(tuple(before), tuple(after))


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
