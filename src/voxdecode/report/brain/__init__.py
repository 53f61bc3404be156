"""Maps on anatomy: figures for print, and a viewer for the page."""
