/* Cases for a server that insists on TLS: they begin with the shortest way to a `tls` transition.
 */
#pragma once

#include "case/case.h"

/* The valid case that goes that way and then ends. It has no steps if the spec has no such way. */
Case upgrade_case(const Spec *spec, Arena *arena);

/* Puts the steps of `upgrade` before those of `subject`, unless it begins with them itself.
 * Returns false, and changes nothing, if the case makes no sense after them. */
bool upgrade_prepend(const Case *upgrade, Case *subject, Arena *arena);
