"""Reading tables and pairs; writing results and saved runs."""
