"""Holds the server of `decisis serve`: the review pages, the API, MCP over HTTP and a trace receiver."""
