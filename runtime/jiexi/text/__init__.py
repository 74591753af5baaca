"""What is known about text before any model runs: characters, patterns, words, sentences."""
