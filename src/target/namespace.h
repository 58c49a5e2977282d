/* A private network with only a loopback interface. Call it from a single-threaded helper. */
#pragma once

#include <stdbool.h>

/* Moves this process into a new, empty network namespace. Returns false, with errno, if the
 * kernel refuses. `again` says that it has worked before, which saves a trial. */
bool namespace_enter(bool again);
