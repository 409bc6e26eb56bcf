"""The journal, the replay of its events, and both stores. The only place with SQL."""
