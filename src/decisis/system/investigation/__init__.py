"""Turns signals into findings. An analyzer advises; code decides what it sees and what is stored."""
