"""From text to the network's input: the normaliser, subwords and featurisers."""
