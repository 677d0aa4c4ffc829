"""A map as one HTML file, to send to anybody or to show in a notebook. It holds nothing of any one patient."""
