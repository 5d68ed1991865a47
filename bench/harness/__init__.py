"""What bench/run measures, and how it reports it."""
