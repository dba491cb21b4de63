"""The formula for a spreadsheet: in one cell beside the user's own table, or as a workbook."""
