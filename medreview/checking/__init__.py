"""Checking evidence: taking decisions on it, and working out in worker processes what follows."""
