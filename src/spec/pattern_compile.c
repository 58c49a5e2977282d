/* Thompson's construction, the subset construction, then merging of equal states. */
#include "spec/limits.h"
#include "spec/pattern.h"

enum { MAX_PLACES = 8192, ACCEPTING_PLACE = 0 };

/* A state of the nondeterministic automaton: it takes a byte of `set`, or else forks. */
typedef struct {
    const Grammar *set;
    size_t next, other;
} Place;

typedef struct {
    Arena arena;
    ARRAY(Place) places;
    ARRAY(const uint64_t *) subsets; /* one for each deterministic state */
    ARRAY(uint64_t) hashes;
    ARRAY(uint16_t) next;
    size_t words; /* in a subset */
    size_t budget;
    bool backward, failed;
} Compiler;

static bool spend(Compiler *compiler, size_t cost) {
    compiler->failed |= cost > compiler->budget;
    compiler->budget -= size_min(cost, compiler->budget);
    return !compiler->failed;
}

static size_t add_place(Compiler *compiler, Place place) {
    compiler->failed |= compiler->places.count == MAX_PLACES;
    if (compiler->failed)
        return ACCEPTING_PLACE;
    ARRAY_PUSH(&compiler->arena, &compiler->places, place);
    return compiler->places.count - 1;
}

static size_t build(Compiler *compiler, const Grammar *grammar, size_t then);

static size_t build_loop(Compiler *compiler, const Grammar *body, size_t then) {
    size_t loop = add_place(compiler, (Place){NULL, then, then});
    size_t entry = build(compiler, body, loop);
    compiler->places.items[loop].next = entry;
    return loop;
}

static size_t build_repeat(Compiler *compiler, const Grammar *repeat, size_t then) {
    const Grammar *body = repeat->parts.items[0];
    size_t entry = then;
    if (repeat->most == GRAMMAR_UNBOUNDED)
        entry = build_loop(compiler, body, then);
    else
        for (size_t i = repeat->least; i < repeat->most && !compiler->failed; i++)
            entry = add_place(compiler, (Place){NULL, build(compiler, body, entry), then});
    for (size_t i = 0; i < repeat->least && !compiler->failed; i++)
        entry = build(compiler, body, entry);
    return entry;
}

/* Returns the place that reads `grammar` and goes on to `then`. */
static size_t build(Compiler *compiler, const Grammar *grammar, size_t then) {
    if (!spend(compiler, 16))
        return ACCEPTING_PLACE;
    size_t count = grammar->parts.count;
    size_t entry = then;
    switch (grammar->kind) {
    case GRAMMAR_SET:
        return add_place(compiler, (Place){grammar, then, then});
    case GRAMMAR_SEQUENCE:
        for (size_t i = 0; i < count; i++)
            entry = build(compiler, grammar->parts.items[compiler->backward ? i : count - 1 - i],
                          entry);
        return entry;
    case GRAMMAR_CHOICE:
        for (size_t i = 0; i < count; i++) {
            size_t branch = build(compiler, grammar->parts.items[i], then);
            entry = i == 0 ? branch : add_place(compiler, (Place){NULL, branch, entry});
        }
        return entry;
    case GRAMMAR_REPEAT:
        return build_repeat(compiler, grammar, then);
    }
    return entry;
}

static void find_classes(const Compiler *compiler, Pattern *pattern) {
    pattern->class_count = 1;
    ARRAY_EACH (place, compiler->places) {
        if (!place->set)
            continue;
        uint16_t renamed[256][2] = {0};
        uint16_t count = 0;
        for (unsigned byte = 0; byte < 256; byte++) {
            uint16_t *name = &renamed[pattern->classes[byte]][grammar_has_byte(place->set, byte)];
            if (*name == 0)
                *name = ++count;
            pattern->classes[byte] = (uint8_t)(*name - 1);
        }
        pattern->class_count = count;
    }
}

static bool subset_has(const uint64_t *subset, size_t place) {
    return (subset[place / 64] >> (place % 64)) & 1;
}

/* Adds `place`, and all that it reaches without a byte. */
static void enter(const Compiler *compiler, uint64_t *subset, size_t place) {
    while (!subset_has(subset, place)) {
        subset[place / 64] |= (uint64_t)1 << (place % 64);
        const Place *fork = &compiler->places.items[place];
        if (fork->set || place == ACCEPTING_PLACE)
            return;
        enter(compiler, subset, fork->next);
        place = fork->other;
    }
}

static uint16_t state_of(Compiler *compiler, const uint64_t *subset) {
    size_t size = compiler->words * sizeof *subset;
    uint64_t hash = bytes_hash((Bytes){(const uint8_t *)subset, size}, 0);
    for (size_t i = 0; i < compiler->subsets.count; i++)
        if (compiler->hashes.items[i] == hash &&
            memcmp(compiler->subsets.items[i], subset, size) == 0)
            return (uint16_t)i;
    compiler->failed |= compiler->subsets.count == MAX_PATTERN_STATES;
    ARRAY_PUSH(&compiler->arena, &compiler->subsets, arena_clone(&compiler->arena, subset, size));
    ARRAY_PUSH(&compiler->arena, &compiler->hashes, hash);
    return (uint16_t)(compiler->subsets.count - 1);
}

static void determinise(Compiler *compiler, const Pattern *pattern, size_t entry) {
    uint8_t member[256] = {0};
    for (unsigned byte = 0; byte < 256; byte++)
        member[pattern->classes[byte]] = (uint8_t)byte;
    compiler->words = compiler->places.count / 64 + 1;
    uint64_t *subset = ARENA_NEW_MANY(&compiler->arena, uint64_t, compiler->words);
    state_of(compiler, subset);
    enter(compiler, subset, entry);
    state_of(compiler, subset);
    for (size_t state = 0; state < compiler->subsets.count; state++) {
        for (size_t i = 0; i < pattern->class_count; i++) {
            if (!spend(compiler, compiler->places.count + compiler->subsets.count))
                return;
            memset(subset, 0, compiler->words * sizeof *subset);
            for (size_t at = 0; at < compiler->places.count; at++) {
                const Place *place = &compiler->places.items[at];
                if (subset_has(compiler->subsets.items[state], at) && place->set &&
                    grammar_has_byte(place->set, member[i]))
                    enter(compiler, subset, place->next);
            }
            ARRAY_PUSH(&compiler->arena, &compiler->next, state_of(compiler, subset));
        }
    }
}

/* Moore's refinement. Groups are numbered by their first state, so dead and start keep theirs. */
static size_t group_equal_states(Compiler *compiler, size_t class_count, size_t *groups) {
    size_t count = compiler->subsets.count;
    uint64_t *marks = ARENA_NEW_MANY(&compiler->arena, uint64_t, count);
    for (size_t state = 0; state < count; state++)
        groups[state] =
            state == PATTERN_DEAD ? 2 : subset_has(compiler->subsets.items[state], ACCEPTING_PLACE);
    size_t group_count = 0;
    for (size_t before = 1; group_count != before;) {
        before = group_count;
        if (!spend(compiler, count * (count / 4 + class_count * 4)))
            break;
        for (size_t state = 0; state < count; state++) {
            marks[state] = groups[state];
            for (size_t i = 0; i < class_count; i++)
                marks[state] = number_hash(groups[compiler->next.items[state * class_count + i]],
                                           marks[state]);
        }
        group_count = 0;
        for (size_t state = 0; state < count; state++) {
            size_t twin = 0;
            while (marks[twin] != marks[state])
                twin++;
            groups[state] = twin == state ? group_count++ : groups[twin];
        }
    }
    return group_count;
}

static const bool *find_staying_bytes(const Pattern *pattern, size_t state, Arena *arena) {
    bool stays[256];
    bool any = false;
    for (unsigned byte = 0; byte < 256; byte++)
        any |= stays[byte] = pattern_step(pattern, state, (uint8_t)byte) == state;
    return any ? arena_clone(arena, stays, sizeof stays) : NULL;
}

static void keep_smallest(Compiler *compiler, Pattern *pattern, Arena *arena) {
    size_t width = pattern->class_count;
    size_t *groups = ARENA_NEW_MANY(&compiler->arena, size_t, compiler->subsets.count);
    pattern->state_count = group_equal_states(compiler, width, groups);
    if (compiler->failed)
        return;
    uint16_t *next = ARENA_NEW_MANY(arena, uint16_t, pattern->state_count * width);
    bool *accepts = ARENA_NEW_MANY(arena, bool, pattern->state_count);
    for (size_t state = 0; state < compiler->subsets.count; state++) {
        accepts[groups[state]] = subset_has(compiler->subsets.items[state], ACCEPTING_PLACE);
        for (size_t i = 0; i < width; i++)
            next[groups[state] * width + i] =
                (uint16_t)groups[compiler->next.items[state * width + i]];
    }
    pattern->next = next;
    pattern->accepts = accepts;
    const bool **stays = ARENA_NEW_MANY(arena, const bool *, pattern->state_count);
    for (size_t state = PATTERN_START; state < pattern->state_count; state++)
        stays[state] = find_staying_bytes(pattern, state, arena);
    pattern->stays = stays;
}

const Pattern *pattern_compile(const Grammar *grammar, PatternMode mode, size_t *budget,
                               Arena *arena) {
    Compiler compiler = {.budget = *budget, .backward = mode == PATTERN_BACKWARD};
    Grammar any_byte = {.kind = GRAMMAR_SET};
    memset(any_byte.set, 0xff, sizeof any_byte.set);
    add_place(&compiler, (Place){0});
    size_t entry = build(&compiler, grammar, ACCEPTING_PLACE);
    if (mode == PATTERN_ANYWHERE)
        entry = build_loop(&compiler, &any_byte, entry);

    Pattern *pattern = ARENA_NEW(arena, Pattern);
    if (spend(&compiler, compiler.places.count * 256)) {
        find_classes(&compiler, pattern);
        determinise(&compiler, pattern, entry);
    }
    if (!compiler.failed)
        keep_smallest(&compiler, pattern, arena);
    arena_free(&compiler.arena);
    *budget = compiler.budget;
    return compiler.failed ? NULL : pattern;
}
