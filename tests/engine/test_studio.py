"""The real `langgraph dev`, driven with its SDK."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from langgraph_sdk import get_sync_client
from projects import deskwork

REPOSITORY = Path(__file__).parents[2]


@contextmanager
def studio(folder, endpoint):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"DESKWORK_MODEL": "mock", "OPENAI_BASE_URL": endpoint.url}
    offline = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--port", str(port)]
    log = folder.parent / "studio.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | settings | offline,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        url = f"http://127.0.0.1:{port}"
        deadline = time.monotonic() + 180
        while not _is_up(url):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield get_sync_client(url=url, api_key=None)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/ok").is_success
    return False


def test_studio_shows_runs_and_resumes_a_new_project(tmp_path, endpoint):
    project = tmp_path / "project"
    deskwork("init", project)
    endpoint.script("We refunded 400 GBP.", "We refunded 300 GBP.")
    with studio(project, endpoint) as client:
        nodes = {node["id"] for node in client.assistants.get_graph("complaint", xray=True)["nodes"]}
        assert {"orchestrator", "dispatch:worker", "dispatch:critic", "needs_human_review", "assemble"} <= nodes
        thread = client.threads.create()["thread_id"]
        state = client.runs.wait(thread, "complaint", input={"input": {"order_id": "A-1002"}})
        assert [review["step"] for review in state["__interrupt__"][0]["value"]["reviews"]] == ["approval"]

        edit = {"type": "edit", "value": {"order_id": "A-1002", "amount": 300}}
        parts = list(
            client.runs.stream(
                thread, "complaint", command={"resume": edit}, stream_mode="updates", stream_subgraphs=True
            )
        )
        streamed = [name for part in parts if part.event.startswith("updates") for name in part.data]
        assert [name for name in streamed if name in ("worker", "critic")] == ["worker", "critic"] * 2, parts
        values = client.threads.get_state(thread)["values"]

    assert (values["status"], values["output"]) == ("succeeded", "We refunded 300 GBP.")
    assert (
        deskwork("-C", project, "show", values["run_id"], "--json").json["steps"]["refund"]["output"]["amount"] == 300
    )


def test_the_repository_has_graphs_for_studio(tmp_path, endpoint):
    folder = tmp_path / "checkout"
    folder.mkdir()
    for name in ("langgraph.json", "studio.py"):
        shutil.copy(REPOSITORY / name, folder)
    endpoint.answer = lambda body: "Sales are shown in the tables."
    with studio(folder, endpoint) as client:
        assert {found["graph_id"] for found in client.assistants.search()} == {"complaint", "report"}
        state = client.runs.wait(client.threads.create()["thread_id"], "report", input={"input": {}})
    assert state["status"] == "succeeded", state
    assert (folder / "demo/report/outputs" / state["run_id"] / "report.html").exists()
