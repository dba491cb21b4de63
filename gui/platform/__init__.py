"""The program's dealings with the system that it runs on."""
