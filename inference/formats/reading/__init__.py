"""Tab files to transcriptions. A reader makes a `Sheet`, and loads only when it is needed."""

from tabbot.inference.formats.reading.tab_files import read_tab

__all__ = ["read_tab"]
