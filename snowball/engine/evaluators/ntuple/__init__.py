"""The n-tuple network: a table for each small pattern of places, with a weight for each way to fill it."""
