"""A ranker of candidate keywords, with the document frequencies that it reads."""
