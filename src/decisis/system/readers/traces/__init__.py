"""Reads calls between services from traces."""
