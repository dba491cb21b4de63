"""Sentences and tables about the results, made when they are shown and so in the language of the moment."""
