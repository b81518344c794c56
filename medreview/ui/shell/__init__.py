"""The main window: opening and leaving projects, the top bar, and moving between pages."""
