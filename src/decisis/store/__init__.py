"""The journal, the replay of its events, and the local SQLite files. The only place with SQL."""
