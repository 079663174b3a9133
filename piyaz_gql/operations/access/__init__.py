"""Tokens, and whom they stand for."""
