"""The Parquet store, forecast history and the published DuckDB database."""
