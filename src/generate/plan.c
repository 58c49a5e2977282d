#include "generate/plan.h"

#include "base/hashset.h"
#include "generate/cover.h"

#include <fnmatch.h>

const char *marking_name(Marking marking) {
    static const char *const names[] = {"depth", "paper", "none"};
    return names[marking];
}

uint64_t moves_hash(const Moves *moves, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = number_hash(moves->items[i].transition->index << 8 | moves->items[i].lane, hash);
    return hash;
}

static void take_declared_sequences(Plan *plan, const Spec *spec, Arena *arena) {
    ARRAY_EACH (declared, spec->sequences) {
        Sequence sequence = {.name = declared->name};
        const State *state = spec->states.items[0];
        bool delivers = false;
        ARRAY_EACH (transition, declared->transitions) {
            ARRAY_PUSH(arena, &sequence.moves, (Move){state, *transition, 0, false});
            state = transition_target(*transition, state);
            delivers |= (*transition)->delivers;
        }
        moves_assign_lanes(&sequence.moves);
        if (!delivers || !plan->options.no_deliver)
            ARRAY_PUSH(arena, &plan->sequences, sequence);
    }
}

static bool select_sequences(Plan *plan, Error *error) {
    const PlanOptions *options = &plan->options;
    for (size_t i = 0; i < options->sequence_count; i++) {
        bool found = false;
        ARRAY_EACH (sequence, plan->sequences)
            found |= fnmatch(options->sequences[i], sequence->name, FNM_CASEFOLD) == 0;
        if (!found)
            return error_set(error, ERROR_INPUT,
                             "no sequence is called %s\n  `nearmiss plan` lists them.",
                             options->sequences[i]);
    }
    size_t kept = 0;
    ARRAY_EACH (sequence, plan->sequences) {
        bool wanted = options->sequence_count == 0;
        for (size_t i = 0; i < options->sequence_count; i++)
            wanted |= fnmatch(options->sequences[i], sequence->name, FNM_CASEFOLD) == 0;
        if (wanted)
            plan->sequences.items[kept++] = *sequence;
    }
    plan->sequences.count = kept;
    return true;
}

static bool has_several_ways_in(const Spec *spec, const State *state) {
    size_t count = 0;
    ARRAY_EACH (transition, spec->transitions)
        ARRAY_EACH (source, (*transition)->sources)
            count += (*transition)->cause == ON_CLIENT && !(*transition)->aside &&
                     transition_target(*transition, *source) == state;
    return count > 1;
}

/* A move together with the `depth` moves before it, asides left out. */
static uint64_t context_of(const Moves *moves, size_t position, size_t depth) {
    const Move *move = &moves->items[position];
    uint64_t hash = number_hash(move->transition->index, move->state->index);
    for (size_t i = position; i-- > 0 && depth > 0;) {
        if (!moves->items[i].transition->aside) {
            hash = number_hash(moves->items[i].transition->index, hash);
            depth--;
        }
    }
    return hash;
}

static void mark_in_order(Plan *plan, const Spec *spec, Arena *arena) {
    Marking marking = plan->options.marking;
    size_t depth = marking == MARKING_DEPTH ? plan->options.depth : 0;
    HashSet seen = {0};
    plan->marks.count = 0;
    for (size_t s = 0; s < plan->sequences.count; s++) {
        Moves *moves = &plan->sequences.items[s].moves;
        for (size_t position = 0; position < moves->count; position++) {
            Move *move = &moves->items[position];
            move->marked = hashset_add(&seen, context_of(moves, position, depth), arena) ||
                           marking == MARKING_NONE ||
                           (marking == MARKING_PAPER && has_several_ways_in(spec, move->state));
            if (move->marked)
                ARRAY_PUSH(arena, &plan->marks, (Mark){s, position});
        }
    }
}

bool plan_make(Plan *plan, const Spec *spec, const PlanOptions *options, Arena *arena,
               Error *error) {
    *plan = (Plan){.options = *options};
    bool declared = spec->sequences.count > 0;
    bool fits = true;
    if (declared)
        take_declared_sequences(plan, spec, arena);
    else
        fits = cover_contexts(plan, spec, arena);
    if (fits && !select_sequences(plan, error))
        return false;
    if (fits && (declared || options->marking != MARKING_DEPTH || options->sequence_count > 0))
        mark_in_order(plan, spec, arena);
    if (!fits || plan->marks.count > MAX_MARKS)
        return error_set(error, ERROR_INPUT,
                         "at depth %zu the plan passes the limit of %d marks\n"
                         "  Lower --depth, or mark transitions that change nothing as 'aside'.",
                         options->depth, MAX_MARKS);
    if (plan->marks.count == 0)
        return error_set(error, ERROR_INPUT,
                         "every conversation of %s delivers something, so --no-deliver leaves none",
                         spec->protocol);
    ARRAY_EACH (sequence, plan->sequences)
        plan->move_count += sequence->moves.count;
    return true;
}
