"""The trackers. `interface`, `registry`, `settings` and `weights` import no torch."""
