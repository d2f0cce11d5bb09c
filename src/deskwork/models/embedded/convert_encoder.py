"""Turns a sentence-transformers checkpoint, a BERT with a SentencePiece vocabulary, into an 8-bit GGUF file."""

import json
from base64 import b64decode
from pathlib import Path
from typing import Any

import gguf
from gguf import GGMLQuantizationType as Quantization

from deskwork.errors import DeskworkError
from deskwork.models.embedded.weights import describe_layers, floats, save, tensors


class Encoder:
    """A downloaded model. One that cannot be converted is refused here, from its settings alone."""

    def __init__(self, repository: str, folder: Path) -> None:
        self._repository = repository
        self._folder = folder
        self._config, self._tokenizer = self._settings("config.json"), self._settings("tokenizer.json")
        kinds = self._config.get("model_type"), self._tokenizer.get("model", {}).get("type")
        if kinds != ("bert", "Unigram") or not self._settings("1_Pooling/config.json").get("pooling_mode_mean_tokens"):
            raise DeskworkError(
                f"model {repository} cannot be converted: it is not a mean-pooled BERT with a SentencePiece vocabulary",
                "download a GGUF build of it and set `local` to that .gguf file",
            )

    def write_gguf(self, target: Path) -> None:
        writer = gguf.GGUFWriter(target, "bert")
        self._describe_network(writer)
        self._describe_tokenizer(writer)
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, self._config["num_hidden_layers"])
        for key, tensor in tensors(self._folder / "model.safetensors").items():
            name = names.get_name(key, try_suffixes=(".weight", ".bias"))
            if name and not key.startswith("pooler."):
                whole = tensor.ndim == 1 or name.startswith(("position_embd", "token_types"))
                kind = Quantization.F32 if whole else Quantization.Q8_0
                writer.add_tensor(name, gguf.quantize(floats(tensor), kind), raw_dtype=kind)
        save(writer)

    def _describe_network(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        writer.add_name(self._repository)
        describe_layers(writer, config)
        writer.add_layer_norm_eps(config["layer_norm_eps"])
        writer.add_causal_attention(False)
        writer.add_pooling_type(gguf.PoolingType.MEAN)
        writer.add_token_type_count(config["type_vocab_size"])

    def _describe_tokenizer(self, writer: gguf.GGUFWriter) -> None:
        pieces = self._tokenizer["model"]["vocab"]
        spare = range(len(pieces), self._config["vocab_size"])
        special = {token["content"]: token["id"] for token in self._tokenizer["added_tokens"]}
        types = dict.fromkeys(special.values(), gguf.TokenType.CONTROL) | dict.fromkeys(spare, gguf.TokenType.UNUSED)
        types[special["<unk>"]] = gguf.TokenType.UNKNOWN
        writer.add_tokenizer_model("t5")
        writer.add_token_list([text for text, _ in pieces] + [f"[PAD{number}]" for number in spare])
        writer.add_token_scores([score for _, score in pieces] + [0.0] * len(spare))
        writer.add_token_types([types.get(number, gguf.TokenType.NORMAL) for number in range(spare.stop)])
        normalizer = self._tokenizer["normalizer"]
        writer.add_precompiled_charsmap(
            b64decode(normalizer.get("normalizers", [normalizer])[0]["precompiled_charsmap"])
        )
        writer.add_add_space_prefix(True)
        writer.add_remove_extra_whitespaces(True)
        writer.add_bos_token_id(special["<s>"])
        writer.add_eos_token_id(special["</s>"])
        writer.add_unk_token_id(special["<unk>"])
        writer.add_pad_token_id(special["<pad>"])
        writer.add_add_bos_token(True)
        writer.add_add_eos_token(True)

    def _settings(self, name: str) -> dict[str, Any]:
        file = self._folder / name
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
