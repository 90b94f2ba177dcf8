"""What runs notebooks: parameters, output folders, manifests, and the commands on results."""
