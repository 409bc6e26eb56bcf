"""Reads Kubernetes objects."""
