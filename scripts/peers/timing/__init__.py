"""The rows of the benchmark, and how they are measured."""
