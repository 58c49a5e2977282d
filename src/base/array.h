/* Growable typed arrays whose items live in an arena. A zeroed array is empty.
 * Pushing may move the items, so hold indices or pointers to stable objects across it. */
#pragma once

#include "base/arena.h"

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

static inline void *array_grow(Arena *arena, void *items, size_t count, size_t *capacity,
                               size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = size_max(4, count * 2);
    void *grown = arena_take(arena, *capacity * item_size);
    if (count > 0)
        memcpy(grown, items, count * item_size);
    return grown;
}

#define ARRAY_PUSH(arena, array, ...)                                                              \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        (array)->items = array_grow(arena, (array)->items, (array)->count, &(array)->capacity,     \
                                    sizeof(__typeof__(pushed_)));                                  \
        (array)->items[(array)->count++] = pushed_;                                                \
    } while (0)

/* `item` is a pointer to each item in turn. The array must not grow meanwhile. */
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(&*(array).items) item = (array).items;                                         \
         (item) && (item) < (array).items + (array).count; (item)++)
