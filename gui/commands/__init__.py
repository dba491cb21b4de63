"""Every command of the window: its name and keys, its place in the menus, and when it is enabled."""
