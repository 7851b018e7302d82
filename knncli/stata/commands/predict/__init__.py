"""predict, and the statistics that it has after each family of estimates."""
