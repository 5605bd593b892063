"""From named settings, as flags and scene files give them, to a job that is ready to draw."""
