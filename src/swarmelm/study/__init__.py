"""Experiments on shared splits, their controls and statistics. Nothing here knows a paper."""
