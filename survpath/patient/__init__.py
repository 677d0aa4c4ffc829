"""One patient's answer: where they are on the maps, what they can expect, and who was like them."""
