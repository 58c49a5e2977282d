/* The lowest layer of SFSNP's rule tree (section 3.5.2): the parts of a message that rules are
 * about. The layers above it are the spec's transitions and their requests and responses. */
#pragma once

#include "spec/spec.h"

/* What the paper calls a sub-protocol domain. Messages share it, as they share the type. */
typedef struct {
    const Type *type;
    const char *path; /* where it first occurs; "" for the message as a whole */
} Domain;

typedef ARRAY(Domain) Domains;

/* The types within `message` that have rules for `side`, in order of appearance. */
Domains rule_tree_domains(const Type *message, Side side, Arena *arena);
