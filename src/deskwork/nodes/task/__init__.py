"""The nodes of the task graph, which does one step."""
