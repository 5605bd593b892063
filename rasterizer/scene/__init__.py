"""What is drawn: objects, scenes and styles."""
