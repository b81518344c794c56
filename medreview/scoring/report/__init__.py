"""An analysis as files and as a command's output."""
