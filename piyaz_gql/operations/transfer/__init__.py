"""Whole projects, in and out."""
