"""Networks and trainers for segmentation and tagging."""
