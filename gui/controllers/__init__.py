"""Commands that involve dialogs and files: opening, saving, exporting, recovery and help."""
