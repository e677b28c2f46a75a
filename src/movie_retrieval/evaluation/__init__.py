"""Full-catalogue measurement, its uncertainty, and the report."""
