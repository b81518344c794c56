"""From a file's records to samples by a mapping, and back. Each layout builds on this."""
