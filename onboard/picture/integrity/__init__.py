"""The integrity monitor: each sensor judged by its own flags, its age and the other sensors."""
