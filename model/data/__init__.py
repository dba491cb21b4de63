"""From a file to the numbers of a fit: file → table → columns → dataset."""
