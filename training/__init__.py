"""Rebuilds the trained weights that ship with decisis. Run `make train`."""
