"""Rulebooks and their pictures.

sight, scenes, svg, chart, figures     a position or a turn, as a picture or a table
nouns, verbs, english, instructions    logic, as English
flow, contents                         what is printed where
compose, worked, answers, appendix     the game, as a `Document`
player_counts                          one `Document` from those for each number of players
markdown, html, pdf, files             a `Document`, as files
memory, vetting, edition               whether there may be a book, and what goes into it
replays                                the play of a finding, moment by moment
"""
