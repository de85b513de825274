"""What an API server does not check: that the objects refer to each other, and to the real flags."""

import re

import pytest
import yaml

from support.cluster import OVERLAYS, of_kind, rendered
from support.tools import ROOT
from yeonri import __version__
from yeonri.cli.serve import serve
from yeonri.gateway.config import Config

pytestmark = pytest.mark.parametrize("overlay", OVERLAYS)

DOCS = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
GATEWAY, TRITON = ({"app.kubernetes.io/name": f"yeonri-{name}"} for name in ("gateway", "triton"))


def matches(selector, labels):
    expressions = selector.get("matchExpressions", [])
    assert all(expression["operator"] == "In" for expression in expressions)
    listed = all(labels.get(expression["key"]) in expression["values"] for expression in expressions)
    return listed and selector.get("matchLabels", {}).items() <= labels.items()


def pods(overlay):
    return [deployment["spec"]["template"] for deployment in of_kind(overlay, "Deployment")]


def selected(overlay, selector):
    [pod] = [pod for pod in pods(overlay) if matches(selector, pod["metadata"]["labels"])]
    return pod


def ports(pod):
    return {port["name"]: port["containerPort"] for port in pod["spec"]["containers"][0]["ports"]}


def flags(overlay, monkeypatch):
    """The gateway's settings, as `yeonri serve` reads them from the pod's environment."""
    [config_map] = of_kind(overlay, "ConfigMap")
    assert set(config_map["data"]) <= {option.envvar for option in serve.params}
    for name, value in config_map["data"].items():
        monkeypatch.setenv(name, value)
    return serve.make_context("serve", []).params


def allows(overlay, direction, pod, port, *, peer, namespace=None):
    """Whether the network policies let `pod` talk to a pod labelled `peer`, in its own or a labelled namespace."""

    def is_peer(entry):
        inside = matches(entry["namespaceSelector"], namespace or {}) if "namespaceSelector" in entry else not namespace
        return inside and matches(entry.get("podSelector", {}), peer)

    policies = [policy["spec"] for policy in of_kind(overlay, "NetworkPolicy")]
    policies = [spec for spec in policies if direction in spec["policyTypes"] and matches(spec["podSelector"], pod)]
    side = "from" if direction == "Ingress" else "to"
    return not policies or any(
        port in [entry["port"] for entry in rule["ports"]] and (side not in rule or any(map(is_peer, rule[side])))
        for spec in policies
        for rule in spec.get(direction.lower(), [])
    )


def test_services_and_monitors_reach_named_ports(overlay):
    for service in of_kind(overlay, "Service"):
        named = ports(selected(overlay, {"matchLabels": service["spec"]["selector"]}))
        assert all(named[port["targetPort"]] == port["port"] for port in service["spec"]["ports"])
    monitors = list(yaml.safe_load_all((ROOT / "k8s" / "monitoring" / "pod-monitors.yaml").read_text()))
    for pod in pods(overlay):
        [spec] = [item["spec"] for item in monitors if matches(item["spec"]["selector"], pod["metadata"]["labels"])]
        annotated = int(pod["metadata"]["annotations"]["prometheus.io/port"])
        assert [ports(pod)[endpoint["port"]] for endpoint in spec["podMetricsEndpoints"]] == [annotated]


def test_every_deployment_is_scaled_guarded_and_confined(overlay):
    scaled = [scaler["spec"]["scaleTargetRef"]["name"] for scaler in of_kind(overlay, "HorizontalPodAutoscaler")]
    guarded = [selected(overlay, budget["spec"]["selector"]) for budget in of_kind(overlay, "PodDisruptionBudget")]
    for deployment in of_kind(overlay, "Deployment"):
        name, pod = deployment["metadata"]["name"], deployment["spec"]["template"]
        [container] = pod["spec"]["containers"]
        assert name in scaled and pod in guarded and "replicas" not in deployment["spec"]
        assert container["image"] == f"{name}:{__version__}"
        assert container["securityContext"]["readOnlyRootFilesystem"] and pod["spec"]["enableServiceLinks"] is False
        assert "/tmp" in [mount["mountPath"] for mount in container["volumeMounts"]]
        dockerfile = (ROOT / "docker" / f"{container['name']}.Dockerfile").read_text()
        assert f"USER {pod['spec']['securityContext']['runAsUser']}:" in dockerfile


def test_the_gateway_gets_flags_that_fit_its_pod(overlay, monkeypatch):
    settings, pod = flags(overlay, monkeypatch), selected(overlay, {"matchLabels": GATEWAY})
    [container], [config_map] = pod["spec"]["containers"], of_kind(overlay, "ConfigMap")
    assert {"configMapRef": {"name": config_map["metadata"]["name"]}} in container["envFrom"]
    assert ports(pod) == {"grpc": settings["port"], "http": settings["http_port"], "probe": settings["probe_port"]}
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert container[probe]["grpc"]["port"] == settings["probe_port"]
    assert int(container["resources"]["requests"]["cpu"]) == settings["workers"]
    assert settings["drain_delay"] + settings["drain_timeout"] < pod["spec"]["terminationGracePeriodSeconds"]

    headless = [item for item in of_kind(overlay, "Service") if item["spec"].get("clusterIP") == "None"]
    assert list(settings["triton"]) == [f"{s['metadata']['name']}:{s['spec']['ports'][0]['port']}" for s in headless]


def test_no_gateway_starts_without_the_secret_that_says_who_gets_in(overlay, monkeypatch):
    settings, [container] = (
        flags(overlay, monkeypatch),
        selected(overlay, {"matchLabels": GATEWAY})["spec"]["containers"],
    )
    assert [source["secretRef"] for source in container["envFrom"] if "secretRef" in source] == [
        {"name": "yeonri-keys"}
    ]
    assert not settings["no_api_key"]
    documented = re.findall(r"secret generic yeonri-keys --from-literal=(\w+)=", DOCS)
    by_variable = {option.envvar: option.name for option in serve.params}
    assert [by_variable[name] for name in documented] == ["api_key", "no_api_key"]


def test_the_gateways_memory_fits_its_pod(overlay, monkeypatch):
    settings, [container] = (
        flags(overlay, monkeypatch),
        selected(overlay, {"matchLabels": GATEWAY})["spec"]["containers"],
    )
    shared, idle, waiting = 1024, 256, 512  # MiB
    limit = 1024 * int(container["resources"]["limits"]["memory"].removesuffix("Gi"))
    assert shared + settings["workers"] * (idle + waiting) <= limit
    assert settings["analyser"] == ("fast" if settings["triton"] else "kiwi")


def test_network_policies_allow_the_products_traffic_and_no_more(overlay):
    monitoring, invited, other = {"kubernetes.io/metadata.name": "monitoring"}, {"yeonri-client": "true"}, {"a": "b"}
    for port in (Config.port, Config.http_port):
        assert allows(overlay, "Ingress", GATEWAY, port, peer={})
        assert allows(overlay, "Ingress", GATEWAY, port, peer={}, namespace=invited)
        assert not allows(overlay, "Ingress", GATEWAY, port, peer={}, namespace=other)
    for pod in pods(overlay):
        labels, scraped = pod["metadata"]["labels"], int(pod["metadata"]["annotations"]["prometheus.io/port"])
        assert allows(overlay, "Ingress", labels, scraped, peer={}, namespace=monitoring)
        assert not allows(overlay, "Egress", labels, 443, peer={}, namespace=other)
    if ("Deployment", "yeonri-triton") in rendered(overlay):
        named = ports(selected(overlay, {"matchLabels": TRITON}))
        assert allows(overlay, "Egress", GATEWAY, 53, peer={}, namespace=other)
        assert allows(overlay, "Egress", GATEWAY, named["grpc"], peer=TRITON)
        assert allows(overlay, "Ingress", TRITON, named["grpc"], peer=GATEWAY)
        assert not any(allows(overlay, "Ingress", TRITON, port, peer={}) for port in named.values())
