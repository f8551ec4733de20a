"""A game to print and play.

faces       each card, token and board in millimetres, and whether its text fits
sheets      those on sheets of paper, with cut marks
printing    the sheets, the player aid and the rules as one PDF
tabletop    the same pieces for Tabletop Simulator
"""
