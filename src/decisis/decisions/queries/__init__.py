"""Look-ups that change nothing: search, list, show and briefings for agents."""
