"""Running a compiled game. The loops are the C files in c/, which are the same for every game.

compiler, library        finding a compiler, and calling C
model                    one game, compiled and loaded
steps                    the steps from one moment
search, graph, playout   breadth-first search, what its graph shows, and random play
replay                   from what C has noted to findings, by way of the interpreter
"""
