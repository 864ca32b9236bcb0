"""Training of the policy and the crossing-pattern model."""
