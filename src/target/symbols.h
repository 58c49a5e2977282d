/* Gives names and source lines to the addresses of a stack. */
#pragma once

#include "target/fault.h"
#include "target/stack.h"

enum { FRAME_LIST_LIMIT = 128 };

/* The target's own frames, innermost first, inlined calls included. */
typedef struct {
    Frame items[FRAME_LIST_LIMIT];
    size_t count;
    bool through_sanitizer;
    const char *abort_reason; /* set if one of libc's checks failed */
} FrameList;

void symbols_describe(const Stack *stack, const Trace *trace, FrameList *frames);
void symbols_store(const FrameList *frames, Fault *fault);

/* Adds names to the bare addresses in the stacks of a sanitizer's report. */
void symbols_annotate(const Stack *stack, Fault *fault);
