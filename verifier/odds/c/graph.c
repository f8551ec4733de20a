/* The builder of graph.h, for Python. It is called for a little at a time, so that Ctrl-C gets through. */
#include "graph.h"

EXPORT size_t builder_size(void) { return sizeof(Builder); }

/* The builder starts as zeros. `bytes` is all that it may take. */
EXPORT int begin_graph(Builder *builder, const Columns *columns, size_t bytes) {
    if (setjmp(PURSE->escape)) return NO_MEMORY;
    builder_open(builder, columns);
    PURSE->left = bytes;
    return begin(builder, NULL);
}

EXPORT int grow_graph(Builder *builder, size_t edges) {
    if (setjmp(PURSE->escape)) return NO_MEMORY;
    return grow(builder, edges);
}

EXPORT void end_graph(Builder *builder) { builder_close(builder); }
