"""Turns the bodies that wait into plain phases and steps, so that every engine can run them.

bodies              where the work begins: each step that waits, and `start:`
graph               a body as the points that play can come to, with its procedures written out
events, reactions   what doing an event comes to, and `choose by any`
liveness, knowing   which locals are still needed at each point, and who may see them
branching           which locals tell which way a condition went
keeping             bounded types for those, and secret states for the hidden ones
writer              from the graph to phases, steps and actions
"""
