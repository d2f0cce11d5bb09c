from serving import processes  # noqa: F401
