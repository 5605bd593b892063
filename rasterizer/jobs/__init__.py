"""Many pictures at once: sequences and batches."""
