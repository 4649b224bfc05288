"""The pages. Each parses, calls one function below, and renders."""
