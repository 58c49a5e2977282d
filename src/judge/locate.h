/* Finds the bytes that a broken rule objects to, for showing them to a person. */
#pragma once

#include "judge/rules.h"

/* A range of the breach's message: as narrow as the form of the rule allows, and at most the node
 * that it was asked about. It is empty where something is missing. */
Range breach_locate(const Spec *spec, const Breach *breach, Arena *arena);
