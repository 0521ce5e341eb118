"""Scores unshading on inputs with a known answer. README.md tells how to run it."""
