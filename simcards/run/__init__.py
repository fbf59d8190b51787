"""What to play, and the ways to schedule it: in threads, on a cluster, or into stored shards."""
