"""The transition parser of Chen and Manning (2014), and a parser that scores arcs."""
