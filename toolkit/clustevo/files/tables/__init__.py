"""Reading tables and pairs, and writing tables of results."""
