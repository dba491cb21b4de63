"""One file a panel. A panel talks to the workspace, never to another panel."""
