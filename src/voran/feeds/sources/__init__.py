"""One module for each kind of feed. Its `fetch(visit)` delivers what is new, or raises `Refused`."""
