"""What the panes show, and the image cache. Nothing here needs a display."""
