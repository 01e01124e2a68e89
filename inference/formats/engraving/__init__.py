"""The drawn page that the PNG and the PDF share."""
