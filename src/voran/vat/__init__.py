"""The law: money, periods, treatments, timing, forms and deadlines. Pure functions and data."""
