"""Tables and plots from DataFrames, and the execution of notebooks."""
