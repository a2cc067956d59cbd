"""Statistics Canada's census: riding profiles and microdata."""
