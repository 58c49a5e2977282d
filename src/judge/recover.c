#include "judge/recover.h"

/* Nodes that all the trial readings of one message may make: a few tens of milliseconds. */
enum { NODE_BUDGET = 400 * 1000 };

typedef struct {
    const Scope *scope;
    const Types *candidates;
    Side side;
    Bytes bytes;
    Arena *arena;
} Subject;

static size_t count_framing_breaches(const Node *node, Side side, Env *env) {
    size_t count = 0;
    for (size_t i = 0; i < node->count; i++)
        count += node->children[i] ? count_framing_breaches(node->children[i], side, env) : 0;
    if (node->type)
        ARRAY_EACH (rule, node->type->rules[side])
            count += (*rule)->structural && rule_ask(*rule, node, env) == TRUTH_FALSE;
    return count;
}

static bool is_sound(const Subject *subject, Reading reading) {
    Env env = {.scope = subject->scope, .arena = subject->arena, .message = reading.root};
    return reading.root && !reading.has_leftovers &&
           count_framing_breaches(reading.root, subject->side, &env) <= 1;
}

static Reading read_with(const Subject *subject, const ReadOptions *options) {
    return message_read(subject->scope, subject->candidates, subject->bytes, options,
                        subject->arena);
}

/* Returns false unless one sound reading has more nodes than all others. */
static bool find_winner(const Subject *subject, const Claims *claims, ReadOptions *winner) {
    size_t most_nodes = 0;
    size_t spent = 0;
    bool tied = false;
    ReadOptions trial = *winner;
    for (size_t i = 0; i < claims->count; i++) {
        trial.distrust = i + 1;
        /* Largest first: with the budget spent, the last part of a message is still found. */
        for (size_t shorter = 0; shorter <= claims->sizes[i].most - claims->sizes[i].least &&
                                 spent < NODE_BUDGET / claims->count * (i + 1);
             shorter++) {
            trial.size = claims->sizes[i].most - shorter;
            if (trial.size == claims->sizes[i].taken)
                continue;
            ArenaMark mark = arena_mark(subject->arena);
            Reading reading = read_with(subject, &trial);
            spent += reading.node_count + subject->bytes.size / 64 + 1;
            if (reading.node_count >= most_nodes && is_sound(subject, reading)) {
                tied = reading.node_count == most_nodes;
                most_nodes = reading.node_count;
                *winner = trial;
            }
            arena_rewind(subject->arena, mark);
        }
    }
    return most_nodes > 0 && !tied;
}

Reading recover_read(const Scope *scope, const Types *candidates, Side side, Bytes bytes,
                     Extent extent, Arena *arena) {
    Subject subject = {scope, candidates, side, bytes, arena};
    ReadOptions options = {.extent = extent};
    if (!scope->spec->has_structural)
        return read_with(&subject, &options);
    Claims claims;
    claims.count = 0;
    Reading literal = read_with(&subject, &(ReadOptions){.extent = extent, .claims = &claims});
    if (!literal.root || is_sound(&subject, literal) || !find_winner(&subject, &claims, &options))
        return literal;
    return read_with(&subject, &options);
}
