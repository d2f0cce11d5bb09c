"""What every part of a project file shares."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Spec(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, validate_by_name=True, serialize_by_alias=True, use_attribute_docstrings=True
    )


class Grants(Spec):
    """What the tools of an agent, of a step or of the whole project may reach."""

    folders: dict[str, Literal["read", "write"]] = Field(default_factory=dict)
    """Folders that file tools may use, relative to the project."""
    hosts: list[str] = Field(default_factory=list)
    """Hosts that web tools may call."""
    secrets: list[str] = Field(default_factory=list)
    """Environment variables that tools get in `context.secrets`."""
