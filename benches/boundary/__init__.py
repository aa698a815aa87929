"""Labelled tool calls, the world that they happen in, and a hook's score on them."""
