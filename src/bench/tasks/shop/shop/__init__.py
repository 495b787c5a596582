"""Order handling for a small shop."""
