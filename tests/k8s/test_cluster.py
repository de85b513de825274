"""The overlays on a real API server, under the real Deployment, disruption and autoscaling controllers."""

import pytest
import yaml

from support.cluster import OVERLAYS, Cluster, MetricsApi, eventually, of_kind
from support.tools import ROOT

# For each overlay: a Deployment, a metric, a total for that metric that calls for three pods.
SURGES = {
    "cpu": [("yeonri-gateway", "cpu", 3.8), ("yeonri-gateway", "yeonri_queue_fill", 1.35)],
    "gpu": [("yeonri-gateway", "cpu", 7.6), ("yeonri-triton", "yeonri_triton_queue_seconds", 0.0135)],
}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_overlay_applies_and_scales_up_and_down(overlay, tmp_path):
    def settles_at(name, replicas):
        cluster.mark_pods_ready()
        deployment = cluster.get("deployment", name)
        state = deployment["spec"]["replicas"], deployment["status"].get("readyReplicas")
        assert state == (replicas, replicas), cluster.kubectl("get", "events")

    def budgets_hold():
        for budget in cluster.get("poddisruptionbudgets")["items"]:
            assert (budget["status"]["expectedPods"], budget["status"]["disruptionsAllowed"]) == (2, 1)

    adapter = yaml.safe_load((ROOT / "k8s" / "monitoring" / "adapter-values.yaml").read_text())
    with Cluster(tmp_path) as cluster:
        cluster.start()
        totals = MetricsApi.install(cluster)
        totals |= dict.fromkeys(["cpu", *(rule["name"]["as"] for rule in adapter["rules"]["custom"])], 0.0)
        cluster.kubectl("apply", "--validate=strict", f"--kustomize={ROOT / 'k8s' / 'overlays' / overlay}")
        cluster.start_controllers()
        # Pods appear only if they meet the namespace's `restricted` security standard.
        for deployment in of_kind(overlay, "Deployment"):
            eventually(lambda name=deployment["metadata"]["name"]: settles_at(name, 2))
        eventually(budgets_hold)

        for name, metric, total in SURGES[overlay]:
            for value, replicas in ((total, 3), (0.0, 2)):
                totals[metric] = value
                eventually(lambda name=name, replicas=replicas: settles_at(name, replicas), 240)
