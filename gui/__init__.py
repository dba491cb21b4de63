"""What users see: the window, the plots and the command line."""
