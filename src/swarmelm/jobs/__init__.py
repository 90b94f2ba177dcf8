"""Running trials: their keys, the store, workers and clusters. Nothing here knows of ELMs."""
