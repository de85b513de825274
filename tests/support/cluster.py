"""A real Kubernetes control plane on loopback. It has no kubelet, so no pod ever runs."""

import contextlib
import functools
import json
import secrets
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit
from urllib.request import ProxyHandler, build_opener

import yaml

from support.tools import ROOT, tool
from support.triton import free_ports

OVERLAYS = sorted(path.name for path in (ROOT / "k8s" / "overlays").iterdir())
CONTROLLERS = "deployment,replicaset,horizontalpodautoscaling,serviceaccount,disruption"


@functools.cache
def rendered(overlay):
    """An overlay's objects, by kind and name."""
    text = subprocess.check_output([tool("kubectl"), "kustomize", ROOT / "k8s" / "overlays" / overlay])
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text)}


def of_kind(overlay, kind):
    return [item for (its_kind, _), item in rendered(overlay).items() if its_kind == kind]


def eventually(check, seconds=120):
    """Retry until `check` passes its assertions."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except (AssertionError, OSError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.3)


def get(port, path, body=None):
    return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}", body, timeout=60).read()


@contextlib.contextmanager
def running(command, log, grace=0, **options):
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(grace)
            process.kill()


class Cluster(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.key, self.cert, self.config = folder / "key.pem", folder / "cert.pem", folder / "kubeconfig"

    def start(self):
        etcd, peer, api = free_ports(3)
        token, tokens = secrets.token_hex(), self.folder / "tokens.csv"
        tokens.write_text(f"{token},admin,admin,system:masters\n")
        command = [tool("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
        command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", self.cert, "-keyout", self.key]
        subprocess.run(command, check=True, capture_output=True)
        server = {"server": f"https://127.0.0.1:{api}", "certificate-authority": str(self.cert)}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "yeonri"}}],
        }
        self.config.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", "current-context": "test"} | config))

        etcd_url = f"http://127.0.0.1:{etcd}"
        self._run(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={etcd_url}",
            f"--advertise-client-urls={etcd_url}",
            f"--listen-peer-urls=http://127.0.0.1:{peer}",
            "--unsafe-no-fsync",
        )
        self._run(
            "kube-apiserver",
            f"--etcd-servers={etcd_url}",
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={api}"),
            *(f"--tls-cert-file={self.cert}", f"--tls-private-key-file={self.key}", f"--token-auth-file={tokens}"),
            *(f"--service-account-key-file={self.key}", f"--service-account-signing-key-file={self.key}"),
            "--service-account-issuer=https://127.0.0.1",
            *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=127.1.0.0/24"),
        )
        eventually(lambda: self.kubectl("get", "--raw=/readyz"))

    def start_controllers(self):
        self._run(
            "kube-controller-manager",
            *(f"--kubeconfig={self.config}", f"--controllers={CONTROLLERS}", "--secure-port=0", "--leader-elect=false"),
            "--horizontal-pod-autoscaler-sync-period=1s",
            "--horizontal-pod-autoscaler-downscale-stabilization=2s",
            "--horizontal-pod-autoscaler-cpu-initialization-period=0s",
        )

    def kubectl(self, *arguments, text=None):
        """Its output. A warning, such as a breach of the pod security standard, is a failure too."""
        command = [tool("kubectl"), f"--kubeconfig={self.config}", f"--cache-dir={self.folder / 'cache'}"]
        command += ["--warnings-as-errors", *arguments]
        result = subprocess.run(command, input=text, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "--output=json"))

    def mark_pods_ready(self):
        """What a kubelet would report."""
        since = "2020-01-01T00:00:00Z"
        ready = {"type": "Ready", "status": "True", "lastTransitionTime": since}
        patch = json.dumps({"status": {"phase": "Running", "startTime": since, "conditions": [ready]}})
        for pod in self.get("pods", "--field-selector=status.phase=Pending")["items"]:
            self.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", f"--patch={patch}")

    def _run(self, name, *arguments):
        self.enter_context(running([tool(name), *arguments], self.folder / f"{name}.log"))


class MetricsApi(BaseHTTPRequestHandler):
    """Stands in for metrics-server and prometheus-adapter."""

    GROUPS = (("metrics.k8s.io", "v1beta1"), ("custom.metrics.k8s.io", "v1beta2"))

    @classmethod
    def install(cls, cluster):
        """Register it with the cluster. Returns the total of each metric, which is shared among a Deployment's pods."""
        server = cluster.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), cls))
        server.cluster, server.totals = cluster, {}
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cluster.cert, cluster.key)
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cluster.callback(server.shutdown)

        place = {"name": "metrics", "namespace": "default"}
        spec = {"type": "ExternalName", "externalName": "127.0.0.1"}
        objects = [{"apiVersion": "v1", "kind": "Service", "metadata": place, "spec": spec}]
        for group, version in cls.GROUPS:
            spec = {"group": group, "version": version, "groupPriorityMinimum": 100, "versionPriority": 100}
            spec |= {"service": place | {"port": server.server_port}, "insecureSkipTLSVerify": True}
            head = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}
            objects.append(head | {"metadata": {"name": f"{version}.{group}"}, "spec": spec})
        cluster.kubectl("apply", "--filename=-", text=yaml.safe_dump_all(objects))
        cluster.kubectl("wait", "--for=condition=Available", "apiservices", "--all", "--timeout=120s")
        return server.totals

    def do_GET(self):
        url = urlsplit(self.path)
        match unquote(url.path).strip("/").split("/"):
            case ["apis", group, version]:
                resources = [{"name": "pods", "namespaced": True, "kind": "PodMetrics", "verbs": ["get", "list"]}]
                body = {"kind": "APIResourceList", "groupVersion": f"{group}/{version}", "resources": resources}
            case ["apis", "metrics.k8s.io", version, "namespaces", _, "pods"]:
                items = [
                    self._now()
                    | {"metadata": pod, "window": "15s", "containers": [{"name": name, "usage": {"cpu": value}}]}
                    for pod, name, value in self._shares("cpu", url.query)
                ]
                body = {"apiVersion": f"metrics.k8s.io/{version}", "kind": "PodMetricsList", "items": items}
            case ["apis", group, version, "namespaces", _, "pods", "*", metric] if metric in self.server.totals:
                items = [
                    self._now() | {"describedObject": pod, "metric": {"name": metric}, "value": value}
                    for pod, _, value in self._shares(metric, url.query)
                ]
                body = {"apiVersion": f"{group}/{version}", "kind": "MetricValueList", "items": items}
            case _:
                return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        return self.wfile.write(json.dumps(body).encode())

    def _shares(self, metric, query):
        pods = json.loads(self.server.cluster.kubectl("get", f"--raw=/api/v1/namespaces/yeonri/pods?{query}"))["items"]
        for pod in pods:
            place = {"name": pod["metadata"]["name"], "namespace": "yeonri"}
            yield place, pod["spec"]["containers"][0]["name"], f"{self.server.totals[metric] / len(pods):.6f}"

    def _now(self):
        return {"timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}

    def log_message(self, *_):
        pass
