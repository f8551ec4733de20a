/* The state graph and random games, for Python. They are called for a little at a time, so that Ctrl-C gets through. */
#include "games.h"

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

/* Gives 0, or why game number `game` could not be played out. */
EXPORT int play_games(const Columns *columns, Games *games) {
    Room *room = calloc(1, sizeof(Room));
    if (!room) return NO_MEMORY;
    int status = play_all(room, columns, games);
    array_free(&room->follower.walker.purse, &room->menu.room);
    array_free(&room->builder.follower.walker.purse, &room->returns);
    builder_close(&room->builder);
    follower_close(&room->follower);
    free(room);
    return status;
}
