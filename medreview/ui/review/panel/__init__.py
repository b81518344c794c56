"""The sample beside the images, and the verdict below it."""
