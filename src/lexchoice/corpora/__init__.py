"""The sources of corpora, their download, and a reader for each format."""
