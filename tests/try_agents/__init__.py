"""Runs the real agent programs against a scripted model. See scripts/try-agents."""
