"""Poll pooling: data for Stan, fits and joint draws of vote intention."""
