"""The embedded model's process. It reports one line of JSON on standard output, and ends when its parent does."""

import _thread
import json
import os
import re
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from deskwork.errors import DeskworkError
from deskwork.models.embedded import EMBEDDED_TOKENS
from deskwork.models.embedded.cache import cached_gguf

CONTEXT_TOKENS = 8192
EMBEDDED_AT_ONCE = 8


def main(model: str, embeds: bool) -> None:
    to_parent = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # not SIGINT, which a background job ignores
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        server = _listen(Path(model) if model.lower().endswith(".gguf") else cached_gguf(model, embeds=embeds), embeds)
    except DeskworkError as error:
        print(json.dumps({"cause": error.cause, "fix": error.fix}), file=to_parent)
    except Exception as error:
        print(json.dumps({"cause": f"model {model} could not be prepared: {error!r}", "fix": None}), file=to_parent)
    else:
        print(json.dumps({"address": server.listening_address}), file=to_parent)
        while True:
            time.sleep(0.1)  # short, because interrupt_main does not cut a sleep off


def _end_with_parent() -> None:
    # The system closes the parent's end of this pipe however the parent dies.
    os.read(0, 1)
    _thread.interrupt_main(signal.SIGTERM)  # lets a conversion remove its partial file
    time.sleep(3)
    os._exit(0)


def _listen(gguf: Path, embeds: bool) -> Any:
    # Threads that spin while they wait are many times slower as soon as anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(gguf)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [os.environ["DESKWORK_MODEL_KEY"]]
    params.n_ctx = CONTEXT_TOKENS
    # Calls that share a batch change each other's rounding, and so each other's text. They take turns instead.
    params.n_parallel = 1
    if embeds:
        params.embedding = True
        params.n_parallel, params.n_ctx = EMBEDDED_AT_ONCE, EMBEDDED_AT_ONCE * EMBEDDED_TOKENS
        params.n_batch = params.n_ubatch = EMBEDDED_TOKENS
    params.cache_prompt = False
    params.cache_ram_mib = 0
    params.fit_params = False
    params.warmup = False
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 1  # errors only
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        try:
            return xllamacpp.Server(params)
        except RuntimeError as error:
            time.sleep(0.2)  # llama.cpp writes its log from another thread
            log.seek(0)
            said = re.sub(r"\x1b\[\d+m", "", log.read().decode(errors="replace")).strip().partition("\n")[0]
            raise DeskworkError(
                f"the model file {gguf} could not be loaded: {said or error}",
                "if the file is damaged, delete it and fetch it again",
            ) from error


if __name__ == "__main__":
    try:
        main(sys.argv[1], "embeds" in sys.argv[2:])
    finally:
        os._exit(0)  # neither a download's threads nor the server's may hold up the end
