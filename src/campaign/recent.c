#include "campaign/recent.h"

void recent_add(Recent *recent, size_t index) {
    recent->indices[recent->count++ % RECENT_CASES] = index;
}

size_t recent_index(const Recent *recent, size_t back) {
    return recent->indices[(recent->count - back) % RECENT_CASES];
}

static Case case_at(const void *source, size_t position, Arena *arena) {
    const Recent *recent = source;
    size_t back = size_min(recent->count, RECENT_CASES) - position;
    return suite_case(recent->suite, recent_index(recent, back), arena);
}

History recent_history(const Recent *recent) {
    return (History){recent, size_min(recent->count, RECENT_CASES), case_at};
}
