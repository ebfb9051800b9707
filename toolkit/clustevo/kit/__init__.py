"""Building blocks over plain arrays. Every module here is public, for plugins to use."""
