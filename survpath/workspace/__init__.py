"""What the dashboard keeps between requests."""
