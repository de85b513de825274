"""The service. `core`, `admission` and `batcher` know no transport; `rpc` and `http` put them on the network."""
