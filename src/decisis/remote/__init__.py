"""What the MCP server and the web server share: the calls that they offer, and ledgers to make them on."""
