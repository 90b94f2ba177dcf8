"""The papers' data sets, splits, and users' files."""
