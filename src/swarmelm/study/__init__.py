"""Trials, their store, running them, statistics, published values and claims."""
