"""Probabilities and playtests.

tallies, steps, obstacles   what is counted on each transition, and what stands in the way of any odds
graph, compiled             the state graph with its chances, from the interpreter or from compiled code
problem, bounds, fractional one value on that graph: between guaranteed bounds, and as a fraction
solve                       every figure, under random, best, worst or perfect play
simulate, intervals         the same from games that are played out
player, beliefs, heuristic  the search player
opponent                    who takes the seats that no person takes
run, results                which of these answers a call, and the answer
"""
