"""How far a map can be trusted: its accuracy on patients it has not seen, and the stability of its forks."""
