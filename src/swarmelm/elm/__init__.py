"""The network, its fitness, the estimators and their baselines."""
