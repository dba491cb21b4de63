"""Views of the workbench that the tabs, the stage and the lessons share."""
