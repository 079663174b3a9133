"""Edges, and the rules that keep them free of rings."""
