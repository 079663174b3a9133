"""A seeded model test of the runner: agents that misbehave, a person who meddles, and kill -9."""
