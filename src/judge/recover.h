/* Reads a message whose lengths, counts or next-types may be wrong.
 *
 * If a length cuts its payload then "length equals size" is true by construction, and a wrong one
 * shows only as wreckage further on. So when the literal reading is wrecked, each field that
 * steered it is distrusted in turn, and a reading that is sound but for that field is taken
 * instead. */
#pragma once

#include "judge/rules.h"

Reading recover_read(const Scope *scope, const Types *candidates, Side side, Bytes bytes,
                     Extent extent, Arena *arena);
