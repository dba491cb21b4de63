"""The settings: two that everyone sees, and the rest one click away."""
