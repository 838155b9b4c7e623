"""Which models are copies of one another: keys that shortlist them, and a comparison of their surfaces."""
