"""The main window: opening and leaving projects, the File menu, and moving between pages."""
