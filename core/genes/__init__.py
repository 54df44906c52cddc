"""Human genes: their names, and the sets that they belong to."""
