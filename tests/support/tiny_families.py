"""A tiny translator of each family, trained briefly to write German and Chinese.

Each has its real tokenizer class. Its `ask` is how its own documentation calls it, and owes nothing
to the code under test.
"""

import io
import json
import random
from dataclasses import dataclass, field
from functools import cache

import sentencepiece
import tokenizers
import torch
import transformers

from taf_engine.models.conversion import convert
from taf_engine.models.translators.factory import translator_for
from taf_engine.models.translators.prompts import prompt_for
from taf_engine.models.translators.vocabulary import Vocabulary
from tests.support.tiny import LEXICON, sentence_pairs

CHINESE = dict(zip(LEXICON, "这猫牛看爱小老和灯", strict=True))
NAMES = {"de": "German", "zh": "Chinese"}
SOURCES = [source for source, _ in sentence_pairs(400)]
CHECKED = [source for source, _ in sentence_pairs(5, seed=1)]
CHATML = (
    "{% for message in messages %}"
    "<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{{ THINKING }}{% endif %}"
)
NO_THINKING = "'<think>\\n\\n</think>\\n\\n' if enable_thinking is false else ''"


def translated(source, target):
    if target == "de":
        return " ".join(map(LEXICON.get, source.split()))
    return "".join(map(CHINESE.get, source.split()))


def request(source, target):
    name = NAMES[target]
    return f"Translate the following text from English into {name}.\nEnglish: {source}\n{name}:"


GERMAN, HAN = ([translated(source, target) for source in SOURCES] for target in NAMES)


@dataclass
class Family:
    model: object
    tokenizer: object
    ask: object
    """(source, target) -> the input's tokens, and those that the answer is forced to open with."""
    answer: object = None
    folders: dict = field(default_factory=dict)

    def generate(self, source, target, prefix=()):
        tokens, first = self.ask(source, target)
        if self.model.config.is_encoder_decoder:
            forced = [self.model.config.decoder_start_token_id, *first, *prefix]
            inputs = {
                "input_ids": torch.tensor([tokens]),
                "decoder_input_ids": torch.tensor([forced]),
            }
        else:
            forced = [*tokens, *prefix]
            inputs = {"input_ids": torch.tensor([forced])}
        mask = torch.ones_like(inputs["input_ids"])
        return self.model.generate(**inputs, attention_mask=mask, max_new_tokens=60)[
            0, len(forced) :
        ].tolist()

    def translator(self, runners, target):
        vocabulary = Vocabulary(self.folders["installed"])
        return translator_for(vocabulary, runners, prompt_for(vocabulary, "en", target))

    def has_learnt(self):
        """To read its source, and to heed the target's tag."""
        for target in NAMES:
            answers = [self.generate(source, target) for source in CHECKED]
            texts = {
                self.tokenizer.decode(tokens, skip_special_tokens=True).strip()
                for tokens in answers
            }
            if len(texts) < 4 or any(
                text[:1].isascii() != (target == "de") or "\ufffd" in text for text in texts
            ):
                return False
        return True

    def train(self, steps=250):
        answer = self.answer or (lambda text: self.tokenizer.encode(text, add_special_tokens=False))
        examples = []
        for source in SOURCES:
            for target in NAMES:
                tokens, first = self.ask(source, target)
                labels = [*first, *answer(translated(source, target)), self.tokenizer.eos_token_id]
                whole = ([*tokens, *labels], [-100] * len(tokens) + labels)
                examples.append((tokens, labels) if self.model.config.is_encoder_decoder else whole)
        optimiser = torch.optim.AdamW(self.model.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
        for step in range(steps):
            tokens, labels = zip(*random.Random(step).sample(examples, 16), strict=True)
            tokens = stacked(tokens, -1)
            self.model(
                tokens.clamp(min=0), attention_mask=tokens >= 0, labels=stacked(labels, -100)
            ).loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        self.model.eval()


def stacked(rows, padding):
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, padding)


def train_pieces(lines, path=None, **settings):
    file = io.BytesIO()
    settings = {
        "vocab_size": 90,
        "hard_vocab_limit": False,
        "minloglevel": 2,
        "character_coverage": 1,
        **settings,
    }
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=file, **settings
    )
    if path:
        path.write_bytes(file.getvalue())
    cutter = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
    return [(cutter.id_to_piece(index), cutter.get_score(index)) for index in range(3, len(cutter))]


def numbered(pieces, path=None):
    table = {piece: index for index, piece in enumerate(pieces)}
    if path:
        path.write_text(json.dumps(table))
    return table


def train_merges(lines, pre_tokenizer, size, alphabet=()):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizer
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size, initial_alphabet=list(alphabet), show_progress=False
    )
    tokenizer.train_from_iterator(lines, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    return list(model["vocab"]), [tuple(merge) for merge in model["merges"]]


def bart_sizes(**settings):
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    sides = {
        f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()
    }
    still = {
        "dropout": 0.0,
        "attention_dropout": 0.0,
        "encoder_layerdrop": 0.0,
        "decoder_layerdrop": 0.0,
    }
    return {
        "d_model": 32,
        "max_position_embeddings": 128,
        "init_std": 0.15,
        **sides,
        **still,
        **settings,
    }


def marian(folder):
    """With several targets, and a vocabulary for each side."""
    sources = [piece for piece, _ in train_pieces(SOURCES, folder / "source.spm")]
    targets = [piece for piece, _ in train_pieces(GERMAN + HAN, folder / "target.spm")]
    tags = {"de": ">>deu<<", "zh": ">>cmn_Hans<<"}
    own = numbered(
        ["</s>", "<unk>", "<pad>", ">>cmn<<", ">>cmn_Hant<<", *tags.values(), *sources],
        folder / "vocab.json",
    )
    other = numbered(["</s>", "<unk>", "<pad>", *targets], folder / "target_vocab.json")
    files = (
        str(folder / name)
        for name in ("source.spm", "target.spm", "vocab.json", "target_vocab.json")
    )
    tokenizer = transformers.MarianTokenizer(
        *files, source_lang="eng", target_lang="mul", separate_vocabs=True
    )
    sizes = bart_sizes(
        vocab_size=len(own), decoder_vocab_size=len(other), share_encoder_decoder_embeddings=False
    )
    ends = {
        "pad_token_id": 2,
        "decoder_start_token_id": 2,
        "eos_token_id": 0,
        "forced_eos_token_id": None,
    }
    return Family(
        transformers.MarianMTModel(
            transformers.MarianConfig(**sizes, **ends, scale_embedding=True)
        ),
        tokenizer,
        lambda source, target: (tokenizer(f"{tags[target]} {source}").input_ids, []),
        lambda text: tokenizer(text_target=text).input_ids[:-1],
    )


def madlad(folder):
    """Its first three tokens are not T5's, and its tags are ordinary pieces."""
    pieces = train_pieces(
        SOURCES + GERMAN + HAN + ["<2de> </s>"], user_defined_symbols=["<2en>", "<2de>", "<2zh>"]
    )
    vocabulary = [("<unk>", 0.0), ("<s>", 0.0), ("</s>", 0.0), *pieces]
    tokenizer = transformers.T5Tokenizer(vocab=vocabulary, pad_token="<s>", extra_ids=0)
    sizes = {
        "d_model": 32,
        "d_kv": 8,
        "d_ff": 64,
        "num_layers": 2,
        "num_heads": 4,
        "dropout_rate": 0.0,
    }
    ends = {"decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = transformers.T5Config(
        vocab_size=len(vocabulary), feed_forward_proj="gated-gelu", **sizes, **ends
    )
    model = transformers.T5ForConditionalGeneration(config)
    return Family(
        model, tokenizer, lambda source, target: (tokenizer(f"<2{target}> {source}").input_ids, [])
    )


def m2m100(folder):
    pieces = train_pieces(
        SOURCES + GERMAN + HAN, folder / "sentencepiece.bpe.model", model_type="bpe"
    )
    table = numbered(
        ["<s>", "<pad>", "</s>", "<unk>", *(piece for piece, _ in pieces)], folder / "vocab.json"
    )
    tokenizer = transformers.M2M100Tokenizer(
        str(folder / "vocab.json"), str(folder / "sentencepiece.bpe.model")
    )
    tokenizer.src_lang = "en"
    model = transformers.M2M100ForConditionalGeneration(
        transformers.M2M100Config(**bart_sizes(vocab_size=len(table) + 108))
    )
    return Family(
        model,
        tokenizer,
        lambda source, target: (tokenizer(source).input_ids, [tokenizer.get_lang_id(target)]),
    )


def nllb(folder):
    pieces, merges = train_merges(
        SOURCES + GERMAN + HAN, tokenizers.pre_tokenizers.Metaspace(), 110
    )
    tokenizer = transformers.NllbTokenizer(
        numbered(["<s>", "<pad>", "</s>", "<unk>", *pieces]), merges
    )
    tags = {
        "de": tokenizer.convert_tokens_to_ids("deu_Latn"),
        "zh": tokenizer.convert_tokens_to_ids("zho_Hans"),
    }
    config = transformers.M2M100Config(**bart_sizes(vocab_size=len(tokenizer)))
    model = transformers.M2M100ForConditionalGeneration(config)
    return Family(
        model, tokenizer, lambda source, target: (tokenizer(source).input_ids, [tags[target]])
    )


def chat(kind, tokenizer, thinking):
    tokenizer.add_special_tokens(
        {"extra_special_tokens": ["<|im_start|>"], "eos_token": "<|im_end|>"}
    )
    tokenizer.chat_template = CHATML.replace("THINKING", thinking)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "head_dim": 8,
        "initializer_range": 0.15,
    }
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 512}
    ends = {"eos_token_id": tokenizer.eos_token_id, "bos_token_id": None}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer) + 3, **sizes, **heads, **ends
    )

    def ask(source, target):
        messages = [{"role": "user", "content": request(source, target)}]
        return tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, enable_thinking=False
        ).input_ids, []

    return Family(transformers.AutoModelForCausalLM.from_config(config), tokenizer, ask)


CHATS = [
    f"user\nassistant\n\n {request(source, target)}" for source in SOURCES for target in NAMES
] + GERMAN


def qwen(folder):
    """Byte-level: it writes each Chinese character as three tokens."""
    cutter = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    pieces, merges = train_merges(CHATS, cutter, 400, cutter.alphabet())
    tokenizer = transformers.Qwen2Tokenizer(numbered([*pieces, ".Ċ"]), [*merges, (".", "Ċ")])
    tokenizer.add_tokens(["<think>", "</think>"])
    return chat("qwen3", tokenizer, NO_THINKING)


def tower(folder):
    """Llama 2's tokenizer, which falls back on bytes."""
    lines = [part for line in CHATS for part in line.split("\n")]
    pieces, merges = train_merges(lines, tokenizers.pre_tokenizers.Metaspace(), 220)
    table = numbered(["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *pieces])
    return chat("llama", transformers.LlamaTokenizer(table, merges), "''")


MAKERS = {maker.__name__: maker for maker in (marian, madlad, m2m100, nllb, qwen, tower)}


@cache
def trained(name, base):
    """Trained once in a test run, and installed in torch's form with no child process."""
    source, installed = base / f"tiny-{name}", base / f"tiny-{name}-installed"
    source.mkdir()
    installed.mkdir()
    torch.manual_seed(0)
    family = MAKERS[name](source)
    for _ in range(4):  # how far one round gets depends on the processor's rounding
        family.train()
        if family.has_learnt():
            break
    family.model.save_pretrained(source)
    family.tokenizer.save_pretrained(source)
    convert.convert("mt", source, installed)
    family.folders.update(source=source, installed=installed)
    return family
