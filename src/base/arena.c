#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* ASan maps and unmaps each large block, which would be most of a fuzzer's time. */
enum { BLOCK_SIZE = (ARENA_GAP > 0 ? 8 : 128) * 1024 };

struct ArenaBlock {
    ArenaBlock *previous;
    size_t size;
    uint8_t memory[];
};

void *heap_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size_max(size, 1));
    if (!resized)
        abort();
    return resized;
}

void *heap_zeroed(size_t size) {
    return memset(heap_resize(NULL, size), 0, size);
}

void arena_add_block(Arena *arena, size_t size) {
    ArenaBlock *block = arena->spare;
    if (block && size < BLOCK_SIZE) {
        arena->spare = block->previous;
    } else {
        size = size_max(size + 8, BLOCK_SIZE);
        block = heap_resize(NULL, sizeof *block + size);
        block->size = size;
        ARENA_POISON(block->memory, size);
    }
    block->previous = arena->block;
    arena->block = block;
    arena->next = block->memory;
    arena->left = block->size;
}

void *arena_clone(Arena *arena, const void *memory, size_t size) {
    void *copy = arena_take(arena, size);
    if (size > 0)
        memcpy(copy, memory, size);
    return copy;
}

Bytes arena_bytes(Arena *arena, Bytes bytes) {
    return (Bytes){arena_clone(arena, bytes.data, bytes.size), bytes.size};
}

Bytes arena_join(Arena *arena, Bytes first, Bytes second) {
    uint8_t *joined = arena_take(arena, first.size + second.size);
    if (first.size > 0)
        memcpy(joined, first.data, first.size);
    if (second.size > 0)
        memcpy(joined + first.size, second.data, second.size);
    return (Bytes){joined, first.size + second.size};
}

char *arena_string(Arena *arena, Bytes bytes) {
    char *text = arena_take(arena, bytes.size + 1);
    if (bytes.size > 0)
        memcpy(text, bytes.data, bytes.size);
    text[bytes.size] = '\0';
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        abort();
    char *copy = arena_clone(arena, text, (size_t)size + 1);
    free(text);
    return copy;
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->previous;
        if (block->size == BLOCK_SIZE) {
            ARENA_POISON(block->memory, BLOCK_SIZE);
            block->previous = arena->spare;
            arena->spare = block;
        } else {
            free(block);
        }
    }
    arena->next = mark.next;
    arena->left = mark.left;
    ARENA_POISON(mark.next, mark.left);
}

void arena_reset(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->previous;
        free(block);
    }
}
