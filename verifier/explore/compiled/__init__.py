"""Search and random play at the speed of C.

packing, plan            where slots lie, and how steps are numbered
tidy, spelling, function terms as C expressions, and in what order
effects, menus, watches  the functions of one game
generate, model          the whole of it, compiled and loaded
compiler, native         finding a compiler, the cache, and calling C
search, graph, sample    what runs on a model; the loops are in c/
replay                   from their notes to findings, by way of the interpreter
"""

from verifier.explore.compiled.compiler import Unavailable, library

__all__ = ["Unavailable", "library"]
