"""What both converters share: reading safetensors, and writing GGUF."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4", "I64": "<i8"}


def tensors(file: Path) -> dict[str, NDArray[Any]]:
    """Maps a safetensors file into memory. Its own library cannot give bfloat16 to NumPy."""
    raw = np.asarray(np.memmap(file, mode="r"))
    data_start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(raw[8:data_start].tobytes())
    header.pop("__metadata__", None)
    data = raw[data_start:]
    return {
        name: data[slice(*entry["data_offsets"])].view(STORED_AS[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
    }


def floats(tensor: NDArray[Any]) -> NDArray[np.float32]:
    if tensor.dtype == np.uint16:  # bfloat16 is the upper half of a float32
        return (tensor.astype(np.uint32) << 16).view(np.float32)
    return tensor.astype(np.float32)


def describe_layers(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])


def save(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
