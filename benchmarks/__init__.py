"""Timings beside the peers, and the bridge to WEKA that the frozen test answers come from."""
