"""The benchmark and the soak test. `scripts/bench` and `scripts/soak` run them."""
