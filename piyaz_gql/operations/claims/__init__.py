"""Handing out work and reviews, each to one worker."""
