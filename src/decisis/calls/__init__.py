"""Defines each operation once, for the API, the pages and MCP."""
