"""Rulebooks and their pictures.

sight, scenes, svg, chart       a position or a turn, as a picture
nouns, english, instructions    logic, as English
flow, contents                  what is printed where
figures, worked, compose        the game, as a `Document`; answers and appendix add their chapters
markdown, html, pdf             a `Document`, as files
vetting, edition                whether there may be a book, and making one
"""
