"""Models' replies beside the images."""
