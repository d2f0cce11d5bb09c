"""The user's cache of converted models. A file is either whole or absent."""

import os
import re
import sys
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from deskwork.errors import DeskworkError

SETTINGS_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "1_Pooling/*"]


def cached_gguf(repository: str, *, embeds: bool = False) -> Path:
    """The hub model as a GGUF file, which is downloaded and converted unless that was done before."""
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
        raise DeskworkError(
            f"{repository!r} is neither a hub model nor a .gguf file", "write it as OWNER/NAME or as PATH.gguf"
        )
    folder = Path(os.environ.get("DESKWORK_CACHE_DIR") or user_cache_path("deskwork")).expanduser() / "models"
    target = folder / f"{repository.replace('/', '--')}.{'Q8_0' if embeds else 'Q4_0'}.gguf"
    if target.exists():
        return target
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(target.with_suffix(".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print(f"Waiting for another process to prepare {repository}", file=sys.stderr)
            lock.acquire()
        try:
            if not target.exists():
                _prepare(repository, target, embeds)
        finally:
            lock.release()
    except OSError as error:
        raise DeskworkError(
            f"model {repository} could not be saved in {folder}: {error}",
            "free some space, or set DESKWORK_CACHE_DIR to another folder",
        ) from error
    return target


def _prepare(repository: str, target: Path, embeds: bool) -> None:
    from deskwork.models.embedded.convert import Checkpoint
    from deskwork.models.embedded.convert_encoder import Encoder

    kind = Encoder if embeds else Checkpoint
    # The small files come first, so that a model that cannot be converted is refused before gigabytes are fetched.
    kind(repository, _download(repository, SETTINGS_FILES, show_progress=False))
    print(f"Preparing {repository}. This happens once.", file=sys.stderr)
    folder = _download(repository, [*SETTINGS_FILES, "model*.safetensors"], show_progress=True)
    partial = target.with_suffix(".partial")
    try:
        kind(repository, folder).write_gguf(partial)
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _download(repository: str, patterns: list[str], *, show_progress: bool) -> Path:
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class Progress(tqdm):  # type: ignore[misc]
        """The hub draws three bars for one download. This keeps the one with the total size."""

        def __init__(self, *args: object, desc: str = "", **options: object) -> None:
            options.pop("name", None)
            hidden = not show_progress or desc.startswith(("Downloading bytes", "Fetching"))
            options |= {"desc": "Downloading", "disable": hidden, "leave": False, "mininterval": 1}
            super().__init__(*args, **options)

        def set_description(self, *args: object) -> None:
            pass

    try:
        return Path(snapshot_download(repository, allow_patterns=patterns, tqdm_class=Progress))
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise DeskworkError(
            f"model {repository} could not be downloaded: {reason}",
            "check its name, the network and the free disk space; HF_ENDPOINT selects a mirror, and `local` also "
            "takes a .gguf file",
        ) from error
