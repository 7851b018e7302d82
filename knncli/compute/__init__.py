"""Arrays, threads and clusters. It knows no statistics."""
