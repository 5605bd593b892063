"""The window: it gathers input, and shows the frames that the pipeline draws."""
