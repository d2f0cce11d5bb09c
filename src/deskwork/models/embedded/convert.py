"""Turns a hub checkpoint of the SmolLM2 family into a 4-bit GGUF file."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Quantization
from numpy.typing import NDArray
from tqdm import tqdm

from deskwork.errors import DeskworkError
from deskwork.models.embedded.weights import describe_layers, floats, save, tensors

ROWS_AT_ONCE = 64  # keeps the quantizer's temporary arrays in the processor's cache


class Checkpoint:
    """A downloaded model. One that cannot be converted is refused here, from its settings alone."""

    def __init__(self, repository: str, folder: Path) -> None:
        self._repository = repository
        self._folder = folder
        self._config = self._settings("config.json")
        if self._config.get("model_type") != "llama":
            raise self._refusal(f"its architecture is {self._config.get('model_type')!r}")
        if any(self._config.get(key) for key in ("rope_scaling", "attention_bias", "quantization_config")):
            raise self._refusal("it uses rope scaling, biases or quantized weights")
        self._tokenizer = self._settings("tokenizer.json")
        splits = (self._tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
        if [split["type"] for split in splits] != ["Digits", "ByteLevel"]:
            raise self._refusal("it has another kind of tokenizer")
        template = folder / "chat_template.jinja"
        template_text = (
            template.read_text("utf-8")
            if template.exists()
            else self._settings("tokenizer_config.json").get("chat_template")
        )
        if not template_text:
            raise self._refusal("it has no chat template, so it is not an instruction-tuned model")
        self._template: str = template_text

    def write_gguf(self, target: Path) -> None:
        writer = gguf.GGUFWriter(target, "llama")
        self._describe_network(writer)
        self._describe_tokenizer(writer)
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, self._config["num_hidden_layers"])
        weights = {
            name: tensor
            for file in sorted(self._folder.glob("model*.safetensors"))
            for key, tensor in tensors(file).items()
            if (name := names.get_name(key, try_suffixes=(".weight",)))
        }
        if not weights:
            raise self._refusal("it has no safetensors weights")
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        try:
            converted = zip(weights, pool.map(self._converted, weights, weights.values()), strict=True)
            for name, (data, kind) in tqdm(converted, "Converting", len(weights), leave=False, mininterval=1):
                writer.add_tensor(name, data, raw_dtype=kind)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        save(writer)

    def _converted(self, name: str, tensor: NDArray[Any]) -> tuple[NDArray[Any], Quantization]:
        if tensor.ndim == 1:
            return floats(tensor), Quantization.F32
        if heads := {"attn_q": "num_attention_heads", "attn_k": "num_key_value_heads"}.get(name.split(".")[-2]):
            # The hub keeps each head's rotary pairs as two halves, and llama.cpp wants them interleaved.
            tensor = tensor.reshape(self._config[heads], 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        # The table that picks the next token suffers most from rounding, so it keeps 8 bits.
        kind = Quantization.Q4_0 if name.startswith("blk.") else Quantization.Q8_0
        parts = (tensor[start : start + ROWS_AT_ONCE] for start in range(0, len(tensor), ROWS_AT_ONCE))
        return np.concatenate([gguf.quantize(floats(part), kind) for part in parts]), kind

    def _describe_network(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        writer.add_name(self._repository)
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
        describe_layers(writer, config)
        writer.add_head_count_kv(config["num_key_value_heads"])
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])

    def _describe_tokenizer(self, writer: gguf.GGUFWriter) -> None:
        model, added = self._tokenizer["model"], self._tokenizer["added_tokens"]
        texts = {number: text for text, number in model["vocab"].items()} | {t["id"]: t["content"] for t in added}
        special = {token["id"] for token in added if token["special"]}
        numbers = range(self._config["vocab_size"])
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("smollm")
        writer.add_token_list([texts.get(number, f"[PAD{number}]") for number in numbers])
        writer.add_token_types([gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in numbers])
        writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in model["merges"]])
        writer.add_bos_token_id(self._config["bos_token_id"])
        writer.add_eos_token_id(self._config["eos_token_id"])
        writer.add_add_bos_token(False)
        writer.add_chat_template(self._template)

    def _settings(self, name: str) -> dict[str, Any]:
        if not (self._folder / name).exists():
            raise self._refusal(f"it has no {name}")
        settings: dict[str, Any] = json.loads((self._folder / name).read_bytes())
        return settings

    def _refusal(self, reason: str) -> DeskworkError:
        return DeskworkError(
            f"model {self._repository} cannot be converted: {reason}, and only the SmolLM2 family is converted here",
            "download a GGUF build of it and set `local` to that .gguf file",
        )
