"""What runs by itself: the schedule, the sweep and the outbox."""
