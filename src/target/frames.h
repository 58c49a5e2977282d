/* Which stack frames belong to the target rather than to its runtime, and the names of signals. */
#pragma once

#include "base/bytes.h"
#include "target/fault.h"

/* `module` and `file` are paths, and any of these may be empty. */
bool frame_in_runtime_module(const char *module);
bool frame_in_sanitizer(const char *function, const char *module);
bool frame_is_own(const char *function, const char *file, const char *module);

/* Copies as much of `text` as fits, with a terminating NUL. */
void text_copy(char *to, size_t size, Bytes text);

/* Whether a signal means a bug in the process, rather than a request to it. */
bool signal_is_crash(int number);
void fault_name_signal(Fault *fault, int number);
void fault_name_status(Fault *fault, int wait_status);
