"""Stored runs: a folder of Parquet shards and a manifest."""
