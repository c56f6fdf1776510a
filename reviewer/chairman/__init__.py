"""Placing, grouping and attributing findings. Pure, and independent of the order of the replies."""
