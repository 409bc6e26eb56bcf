"""Finds a team's files in the working tree, on a branch and in git's history."""
