#include "generate/samples.h"

Bytes byte_family(size_t index) {
    const Bytes families[FAMILY_COUNT] = {
        BYTES(" \t"),
        BYTES("\x80\xff\xc3"),
        BYTES("\0"),
        BYTES("_-%\"\\(.,;:<>*/=[]@+)!#$&'?^`{|}~"),
        BYTES("\x01\x7f\x1b"),
        BYTES("\r"),
        BYTES("\n"),
        BYTES("gZ"),
        BYTES("1"),
    };
    return families[index];
}

/* One byte for each class, letters and digits before anything stranger. */
static size_t choose_members(const Pattern *pattern, uint8_t *members) {
    bool chosen[256] = {0};
    size_t count = 0;
    const uint8_t starts[] = {'a', '0', 'A', ' ', 0};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        unsigned end = i == 0 ? 'z' : i == 1 ? '9' : i == 2 ? 'Z' : 0xff;
        for (unsigned byte = starts[i]; byte <= end; byte++) {
            if (!chosen[pattern->classes[byte]])
                members[count++] = (uint8_t)byte;
            chosen[pattern->classes[byte]] = true;
        }
    }
    return count;
}

typedef struct {
    const Pattern *pattern;
    uint8_t members[256];
    size_t member_count;
    Arena *arena;
} Explorer;

typedef struct {
    size_t state;
    Bytes path;
} Visit;

typedef ARRAY(Visit) Visits;

/* The states that `from` leads to, nearest first, as far as the first that accepts if so asked. */
static Visits explore(const Explorer *explorer, size_t from, bool stop_at_accepting) {
    const Pattern *pattern = explorer->pattern;
    bool *seen = ARENA_NEW_MANY(explorer->arena, bool, pattern->state_count);
    Visits visits = {0};
    ARRAY_PUSH(explorer->arena, &visits, (Visit){from, {0}});
    seen[from] = seen[PATTERN_DEAD] = true;
    for (size_t i = 0; i < visits.count; i++) {
        Visit visit = visits.items[i];
        if (stop_at_accepting && pattern->accepts[visit.state]) {
            visits.count = i + 1;
            break;
        }
        for (size_t m = 0; m < explorer->member_count; m++) {
            size_t next = pattern_step(pattern, visit.state, explorer->members[m]);
            if (!seen[next])
                ARRAY_PUSH(explorer->arena, &visits,
                           (Visit){next, arena_join(explorer->arena, visit.path,
                                                    (Bytes){&explorer->members[m], 1})});
            seen[next] = true;
        }
    }
    return visits;
}

static void add_completed(const Explorer *explorer, Visit start, bool backward, Samples *samples) {
    Visits onward = explore(explorer, start.state, true);
    Visit end = onward.items[onward.count - 1];
    if (!explorer->pattern->accepts[end.state])
        return;
    Bytes sample = arena_join(explorer->arena, start.path, end.path);
    uint8_t *turned = arena_take(explorer->arena, sample.size);
    for (size_t i = 0; i < sample.size; i++)
        turned[i] = sample.data[backward ? sample.size - 1 - i : i];
    sample.data = turned;
    ARRAY_EACH (known, *samples)
        if (bytes_equal_folded(*known, sample))
            return;
    ARRAY_PUSH(explorer->arena, samples, sample);
}

Samples pattern_samples(const Pattern *pattern, bool backward, size_t most, Arena *arena) {
    Explorer explorer = {.pattern = pattern, .arena = arena};
    explorer.member_count = choose_members(pattern, explorer.members);
    Visits visits = explore(&explorer, PATTERN_START, false);
    Samples samples = {0};
    add_completed(&explorer, visits.items[0], backward, &samples);
    for (size_t i = 0; i < size_min(visits.count, most * 4); i++) {
        Visit visit = visits.items[i];
        for (size_t m = 0; m < explorer.member_count && samples.count < most; m++) {
            size_t next = pattern_step(pattern, visit.state, explorer.members[m]);
            Bytes path = arena_join(arena, visit.path, (Bytes){&explorer.members[m], 1});
            if (next != PATTERN_DEAD)
                add_completed(&explorer, (Visit){next, path}, backward, &samples);
        }
    }
    return samples;
}

typedef enum { UNVISITED, ON_PATH, FINISHED } Progress;

static bool has_cycle(const Pattern *pattern, size_t state, Progress *progress) {
    if (state == PATTERN_DEAD || progress[state] != UNVISITED)
        return progress[state] == ON_PATH;
    progress[state] = ON_PATH;
    for (size_t i = 0; i < pattern->class_count; i++)
        if (has_cycle(pattern, pattern->next[state * pattern->class_count + i], progress))
            return true;
    progress[state] = FINISHED;
    return false;
}

bool pattern_is_finite(const Pattern *pattern, Arena *arena) {
    return !has_cycle(pattern, PATTERN_START,
                      ARENA_NEW_MANY(arena, Progress, pattern->state_count));
}
