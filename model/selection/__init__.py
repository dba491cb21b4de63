"""The search for terms."""
