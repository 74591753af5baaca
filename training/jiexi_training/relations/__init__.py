"""Corpora, the network and the measures of relation classification."""
