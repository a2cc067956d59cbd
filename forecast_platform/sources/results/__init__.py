"""Elections Canada's results, and the small files that keep the House and the ballot up to date."""
