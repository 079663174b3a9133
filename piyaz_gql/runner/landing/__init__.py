"""All that decides whether and when work reaches the target."""
