/* Reads a message whose length fields may be wrong.
 *
 * If a length cuts its payload then "length equals size" is true by construction, and a wrong one
 * shows only as wreckage further on. So when the literal reading is wrecked, each length in turn is
 * distrusted, and a reading that is sound but for that length is taken instead. */
#pragma once

#include "judge/rules.h"

Reading recover_read(const Scope *scope, const Types *candidates, Side side, Bytes bytes,
                     Extent extent, Arena *arena);
