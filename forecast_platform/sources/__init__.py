"""One reader per publisher, and the downloads that feed them."""
