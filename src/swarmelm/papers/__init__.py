"""The two papers: published values, protocols, claims and verdicts."""
