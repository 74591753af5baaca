"""Find what a text is about: words, then candidate phrases, then their ranks."""
