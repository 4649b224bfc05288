"""A return to its payload, and the gateway that sends it."""
