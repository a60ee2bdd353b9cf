"""Tiny models of real architectures, with real tokenizers, made in seconds."""

import json
import random

import sentencepiece
import tokenizers
import torch
import transformers

LEXICON = {
    "the": "die",
    "cat": "Katze",
    "cow": "Kuh",
    "sees": "sieht",
    "likes": "mag",
    "small": "kleine",
    "old": "alte",
    "and": "und",
    "lamp": "Lampe",
}


def sentence_pairs(count, seed=0):
    chance = random.Random(seed)
    sources = [chance.sample(list(LEXICON), chance.randint(2, 6)) for _ in range(count)]
    return [(" ".join(words), " ".join(map(LEXICON.get, words))) for words in sources]


# A model that goes word by word loses its place after a gap, so few tokens of a sentence rest on
# one word alone.
PROBES = [source for source, _ in sentence_pairs(60, seed=3) if source.count(" ") > 3]


def greedy(translator, sources, prefix=()):
    decoding = translator.start(sources, prefix)
    rows = [[] for _ in sources]
    while not all(translator.end in row for row in rows) and len(rows[0]) < 60:
        tokens = decoding.probabilities.argmax(axis=1).tolist()
        decoding.advance(tokens)
        rows = [[*row, token] for row, token in zip(rows, tokens, strict=True)]
    return [row[: row.index(translator.end) + 1] if translator.end in row else row for row in rows]


def train_marian(folder):
    """English to German, word by word."""
    pairs = sentence_pairs(2000)
    vocabulary = {"</s>": 0, "<unk>": 1}
    for name, side in (("source", 0), ("target", 1)):
        with (folder / f"{name}.spm").open("wb") as file:
            lines = (pair[side] for pair in pairs)
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=lines,
                model_writer=file,
                vocab_size=40,
                hard_vocab_limit=False,
                minloglevel=2,
            )
        pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / f"{name}.spm"))
        for index in range(3, pieces.get_piece_size()):
            vocabulary.setdefault(pieces.id_to_piece(index), len(vocabulary))
    vocabulary["<pad>"] = pad = len(vocabulary)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = transformers.MarianTokenizer(*files, source_lang="en", target_lang="de")
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 128}
    config = transformers.MarianConfig(
        vocab_size=len(vocabulary),
        d_model=64,
        max_position_embeddings=256,
        activation_function="swish",
        scale_embedding=True,
        dropout=0.0,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        forced_eos_token_id=None,
        **{
            f"{side}_{name}": size
            for side in ("encoder", "decoder")
            for name, size in sizes.items()
        },
    )
    torch.manual_seed(0)
    model = transformers.MarianMTModel(config)
    for _ in range(4):  # how far one round gets depends on the processor's rounding
        _train(model, tokenizer, pairs)
        if _has_learnt(model, tokenizer):
            break
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _train(model, tokenizer, pairs, steps=500):
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps)
    for step in range(steps):
        sources, targets = zip(*random.Random(step).sample(pairs, 32), strict=True)
        batch = tokenizer(
            list(sources), text_target=list(targets), padding=True, return_tensors="pt"
        )
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        model(**batch).loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def _has_learnt(model, tokenizer):
    sources, targets = zip(*sentence_pairs(30, seed=2), strict=True)
    batch = tokenizer(list(sources), padding=True, return_tensors="pt")
    tokens = model.generate(**batch, max_new_tokens=40)
    return tokenizer.batch_decode(tokens, skip_special_tokens=True) == list(targets)


def random_language_model(folder, family):
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        [source for source, _ in sentence_pairs(200)], 300, special_tokens=["<|end|>"]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    wrapped = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), eos_token="<|end|>"
    )
    wrapped.save_pretrained(folder)
    sizes = {
        "vocab_size": len(wrapped),
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "initializer_range": 0.3,
    }
    if family != "mamba":
        sizes |= {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 64}
    if family == "qwen3":
        sizes |= {"head_dim": 8}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, bos_token_id=0, eos_token_id=0, **sizes)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def random_parakeet(folder):
    """It writes Latin and Cyrillic letters."""
    pieces = [
        "<unk>",
        *(start + letter for letter in "abcdeдалжи" for start in ("", "▁")),
        "<blank>",
    ]
    vocabulary = {piece: token for token, piece in enumerate(pieces)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="<unk>"))
    tokenizer.save(str(folder / "tokenizer.json"))
    encoder = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "num_mel_bins": 128,
    }
    encoder |= {"num_attention_heads": 2, "subsampling_conv_channels": 4, "initializer_range": 0.3}
    blank = len(pieces) - 1
    config = transformers.ParakeetTDTConfig(
        encoder_config=encoder,
        vocab_size=len(pieces),
        blank_token_id=blank,
        decoder_hidden_size=16,
        initializer_range=0.3,
    )
    torch.manual_seed(0)
    model = transformers.ParakeetForTDT(config)
    for layer in model.encoder.layers:  # or their attention makes all frames alike
        layer.self_attn.o_proj.weight.data *= 0.1
    model.encoder.subsampling.linear.weight.data *= 10
    model.joint.head.bias.data[len(pieces)] = -100  # or it may stay in one frame for ever
    model.generation_config.decoder_start_token_id = blank
    model.generation_config.suppress_tokens = list(range(len(pieces), len(pieces) + 5))
    model.save_pretrained(folder)
    return folder
