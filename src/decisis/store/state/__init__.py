"""The tables that hold the observed system, its signals and its findings."""
