"""The run of a return: its checks, preview, approval and filing."""
