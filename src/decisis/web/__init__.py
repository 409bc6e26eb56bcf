"""`decisis serve`: the review pages, the API, MCP over HTTP and a receiver for traces."""
