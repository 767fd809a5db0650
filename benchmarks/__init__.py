"""Speed and memory beside the usual script, as ratios taken in one run."""
