/* The `advance` of a model. A generated game includes this after its `apply` and `follow_rule`. */
static int64_t advance(Heap *heap, const Word *from, Word *to, uint32_t step, Word code, Monitor *monitor) {
    Word short_moment[4], *moment = WORDS <= 4 ? short_moment : to;
    if (WORDS <= 4 || to != from) copy_moment(moment, from);
    Fault fault = apply(heap, moment, step, code);
    if (SELDOM(fault)) return -(int64_t)fault;
    int rules = 0, outcome = AT_REST;
    while (monitor && (outcome = follow_rule(heap, moment, monitor)) == WENT_ON)
        if (SELDOM(++rules == SHORT_RUN)) break;
    if (WORDS <= 4) copy_moment(to, moment);
    return 2 * rules + (outcome != AT_REST);
}
