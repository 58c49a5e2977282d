/* Finds a source file under the working directory by its name, which is all that a stack keeps. */
#pragma once

#include "base/hashset.h"

/* Starts zeroed but for the arena, in which it lives. */
typedef struct {
    Arena *arena;
    HashSet paths; /* by the hash of a name */
    bool listed;
} SourceTree;

/* The relative path of the one file with that name; or else the name itself. */
const char *source_tree_find(SourceTree *tree, const char *name);
