"""From bytes to a typed table, and from a table to numeric inputs."""
