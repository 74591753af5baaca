"""What the networks that segment and tag share."""
