"""Training and scoring of the crossing-pattern model."""
