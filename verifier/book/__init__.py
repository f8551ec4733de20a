"""Rulebooks and their pictures.

nouns, verbs, english, instructions    logic, as English
catalogue/                             headings and fixed phrases, in each language
styled, origins, signs                 a sentence with its styles, and with the sign of where it comes from
bodies, flow, contents                 what is printed where
compose                                the game, as a `Document`, out of these parts:
  components, tables, illustrations      what is in the box, and the pictures that a book asks for
  chapters, worked, narrator             the rules and their examples
  glossary, answers, aid, appendix       what follows the rules
player_counts                          one `Document` from those for each number of players
memory, vetting, edition, options      whether there may be a book, and what goes into it
replays                                the play of a finding, moment by moment
pictures/                              a position, a move or a turn, as a picture or a table
formats/                               a `Document`, as files
drift/                                 sentences that may no longer say what their logic does
kit/                                   cards, tokens and boards to print
"""
