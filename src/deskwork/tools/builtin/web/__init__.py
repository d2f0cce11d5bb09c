"""HTTP, pages and search."""
