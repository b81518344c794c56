"""Talks to an OpenAI-compatible server. Nothing else in MedReview uses the network."""
