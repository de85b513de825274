"""Clients in pickles, and across a fork."""

import copy
import pickle
import subprocess
import sys

import psutil
import pytest

from support.gateway import certificates
from yeonri_client import AsyncClient, Client, ServerError


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_equal_settings_pickle_to_the_same_few_bytes(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(certificates(tmp_path))
    data = pickle.dumps(kind("localhost:1,localhost:2", tls_ca="ca.pem"))
    assert data == pickle.dumps(kind(["localhost:1", "localhost:2"], tls_ca=tmp_path / "ca.pem", retry_timeout=60))
    assert data != pickle.dumps(kind("localhost:1,localhost:2"))
    monkeypatch.chdir(tmp_path.parent)
    assert len(data) < 600 and pickle.dumps(pickle.loads(data)) == data


def test_copies_connect_once_and_closing_one_spares_the_rest(gateway):
    def connections():
        return {each.laddr for each in psutil.Process().net_connections() if each.raddr[1:] == (gateway.port,)}

    with Client(gateway.address, connections=1) as client:
        data, document = pickle.dumps(client), client.parse("비가 온다.")
        assert pickle.dumps(client) == data
        before, lasting = connections(), copy.deepcopy(client)
    for _ in range(5):
        with pickle.loads(data) as each:
            assert each.parse("비가 온다.") == document
        with pytest.raises(ServerError, match="closed"):
            next(each.parse_many(["비가 온다."]))
    assert lasting.parse("비가 온다.") == document and len(connections() - before) == 1


def output_of(gateway, script):
    start = f"import multiprocessing, os, signal, yeonri_client\nclient = yeonri_client.Client({gateway.address!r})\n"
    done = subprocess.run([sys.executable, "-c", start + script], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


POOL = """
def inherited(text):
    return [client.parse(text).text, *(document.text for document in client.parse_many([text]))]

job = client.parse_many(["하나", "둘", "셋"])
first = next(job) if {used} else None
with multiprocessing.get_context("fork").Pool(2) as pool:
    try:
        print(pool.map(inherited, "가나"), [document.text for document in pool.map(client.parse, "다라")])
    except yeonri_client.ServerError as error:
        print(error.code.name, error)
print([document.text for document in job][-1], client.parse("끝").text)
"""
ANSWERS = "[['가', '가'], ['나', '나']] ['다', '라']\n셋 끝\n"


@pytest.mark.parametrize("used", [False, True])
def test_forked_workers_connect_anew_and_the_parent_goes_on(gateway, used):
    assert output_of(gateway, POOL.format(used=used)) == ANSWERS


def test_forks_in_the_middle_of_a_job_cost_neither_side_anything(gateway):
    script = """
texts = [f"{number}번째다." for number in range(6000)]
for number, document in enumerate(client.parse_many(texts, morphemes=False)):
    assert document.text == texts[number]
    if number % 500 == 0:
        if not os.fork():
            signal.alarm(60)
            os._exit(len(list(client.parse_many(texts[:3]))))
        print(os.waitstatus_to_exitcode(os.wait()[1]), end="", flush=True)
"""
    assert output_of(gateway, script) == "3" * 12


def test_where_grpc_cannot_survive_a_fork_the_client_says_so(gateway, monkeypatch):
    monkeypatch.setenv("GRPC_ENABLE_FORK_SUPPORT", "0")
    output = output_of(gateway, POOL.format(used=True))
    assert output.startswith("FAILED_PRECONDITION") and "spawn" in output and output.endswith("셋 끝\n")


def test_a_job_that_a_child_inherits_fails_at_once(gateway):
    script = """
job = client.parse_many(["비가 온다. " * 2000] * 3, morphemes=False)
next(job)
if not os.fork():
    try:
        list(job)
    except yeonri_client.ServerError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
print(len(list(job)))
"""
    assert output_of(gateway, script).splitlines() == [
        "a job cannot go on in a forked process: call the client again there",
        "2",
    ]
