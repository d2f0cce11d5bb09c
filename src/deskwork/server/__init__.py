"""`serve` and `worker`: the HTTP API, the workbench, triggers, and the processes that advance queued runs."""
