/* Recognises a sanitizer's report among other text. A zeroed SanitizerReport is empty. */
#pragma once

#include "base/clock.h"
#include "target/fault.h"

#include <sys/types.h>

typedef struct {
    Fault fault;
    size_t size;   /* of the text; 0 until a report starts */
    pid_t process; /* that wrote it, or 0 if it does not say */
    bool complete; /* no more lines are needed */
    bool closed;   /* no more lines are taken */
    bool in_frames, frames_done;
    Nanoseconds updated;
} SanitizerReport;

bool sanitizer_starts_report(const char *line);

/* Offers a line. Returns whether it was part of the report. The caller takes an earlier report
 * before offering a line that starts another. */
bool sanitizer_add_line(SanitizerReport *report, const char *line);

/* Moves the report into `fault`, leaving it empty. */
void sanitizer_take(SanitizerReport *report, Fault *fault);

/* Puts our defaults before the user's own settings, in this process's environment. `traced` says
 * that we can name the frames, far faster than the sanitizer would. */
void sanitizer_set_options(bool traced);
