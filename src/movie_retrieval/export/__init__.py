"""Writing what is served, and proving that it reloads."""
