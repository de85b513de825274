"""The alerts, the dashboard and the autoscalers' queries, on a real Prometheus that scrapes the real product."""

import contextlib
import json
import re
import subprocess
import sys
from urllib.parse import urlencode

import pytest
import yaml

from support.cluster import eventually, get, running
from support.tools import ROOT, tool
from support.triton import Triton, free_ports

MONITORING = ROOT / "k8s" / "monitoring"
ALERTS = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"][0]["rules"]
ADAPTER = yaml.safe_load((MONITORING / "adapter-values.yaml").read_text())["rules"]["custom"]
PANELS = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
CASES = ROOT / "tests" / "k8s" / "alerts_test.yaml"


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    """Asks Prometheus, after sending the gateway a little more work."""
    program, folder = tool("prometheus"), tmp_path_factory.mktemp("prometheus")
    port, http = free_ports(2)

    def ask(expression):
        get(http, "/v1/parse", json.dumps({"text": "비가 온다. 친구가 어제 서울에서 산 우산을 폈다."}).encode())
        return json.loads(get(port, "/api/v1/query?" + urlencode({"query": expression})))["data"]["result"]

    with contextlib.ExitStack() as stack:
        triton = stack.enter_context(Triton())
        absent = f"127.0.0.1:{free_ports(1)[0]}"  # so that there is a Triton error to show
        command = [sys.executable, "-m", "yeonri", "serve", "--port=0", f"--http-port={http}", "--no-morphemes"]
        stack.enter_context(running([*command, f"--triton={triton.address},{absent}"], folder / "gateway.log"))
        targets = [
            {"targets": [f"127.0.0.1:{target}"], "labels": {"namespace": "yeonri", "pod": pod}}
            for pod, target in (("gateway", http), ("triton", triton.metrics_port))
        ]
        config = {"scrape_configs": [{"job_name": "pods", "scrape_interval": "1s", "static_configs": targets}]}
        (folder / "prometheus.yaml").write_text(json.dumps(config))
        command = [program, "--config.file=prometheus.yaml", "--storage.tsdb.path=data"]
        stack.enter_context(running([*command, f"--web.listen-address=127.0.0.1:{port}"], folder / "log", cwd=folder))
        eventually(lambda: has_numbers(ask, 'rate(yeonri_sentences_total{outcome="parsed"}[1m]) > 0'), 240)
        yield ask


def has_numbers(query, expression):
    result = query(expression)
    assert any(series["value"][1] != "NaN" for series in result), expression
    return result


def test_the_docs_steps_connect_the_operator_the_monitors_the_rules_and_the_adapter():
    """kube-prometheus-stack selects by its release's name, and its Operator makes the Service `prometheus-operated`."""
    docs = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
    [(release, namespace)] = re.findall(r"helm install (\S+) prometheus-community/kube-prometheus-stack -n (\S+)", docs)
    [wrap] = re.findall(r"(?m)^\$ (.*rule-header.*) \| kubectl apply -f -$", docs)
    rule = yaml.safe_load(subprocess.check_output(wrap, shell=True, cwd=MONITORING))
    assert rule["kind"] == "PrometheusRule" and rule["spec"]["groups"][0]["rules"] == ALERTS
    for item in (rule, *yaml.safe_load_all((MONITORING / "pod-monitors.yaml").read_text())):
        assert item["metadata"]["labels"] == {"release": release}
    prometheus = yaml.safe_load((MONITORING / "adapter-values.yaml").read_text())["prometheus"]
    assert prometheus == {"url": f"http://prometheus-operated.{namespace}.svc", "port": 9090}
    assert f"kubernetes.io/metadata.name: {namespace}" in (ROOT / "k8s" / "base" / "network-policy.yaml").read_text()


def test_alerts_fire_when_they_should():
    result = subprocess.run([tool("promtool"), "test", "rules", CASES], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert all(rule["alert"] in CASES.read_text() for rule in ALERTS)


def test_alerts_read_series_that_exist_and_are_quiet_on_a_healthy_service(query):
    for rule in ALERTS:
        selectors = re.findall(r"(?:yeonri|nv)_\w+(?:\{.*?\})?", rule["expr"])
        assert selectors
        for selector in selectors:
            eventually(lambda selector=selector: has_numbers(query, selector), 30)
    assert [query(rule["expr"]) for rule in ALERTS if rule["labels"]["severity"] == "critical"] == [[], []]


def test_every_line_of_the_dashboard_has_data(query):
    expressions = [target["expr"] for panel in PANELS for target in panel.get("targets", [])]
    assert len(expressions) > 15
    for expression in expressions:
        filled = expression.replace("$namespace", "yeonri").replace("$__rate_interval", "1m")
        eventually(lambda filled=filled: has_numbers(query, filled), 30)


@pytest.mark.parametrize("rule", ADAPTER, ids=lambda rule: rule["name"]["as"])
def test_the_adapter_gets_one_value_a_pod(query, rule):
    expression = rule["metricsQuery"].replace("<<.GroupBy>>", "pod").replace("<<.LabelMatchers>>", 'namespace="yeonri"')
    [series] = eventually(lambda: has_numbers(query, expression), 30)
    assert [series["metric"]] == [{"pod": query(rule["seriesQuery"])[0]["metric"]["pod"]}]
    assert 0 <= float(series["value"][1]) < 1
