"""The outside services that deskwork.yaml names for MCP and the built-in tools."""

from deskwork.spec.base import Spec


class Services(Spec):
    """The keys of deskwork.yaml that name outside services."""
