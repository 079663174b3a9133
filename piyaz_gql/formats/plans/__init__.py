"""Plans that people write for agents: Spec Kit, Kiro, OpenSpec, checklists and ralph."""
