"""Rebuilds the weights that ship with the judge. Run `make train`."""
