"""Questions in, hits out: routing, the two engines, ranking, and the timeline."""
