"""Dialogs and forms for served models."""
