/* How messages and their answers move a conversation through its states. Private to judge/. */
#pragma once

#include "judge/judge.h"

Scope machine_scope(const Judge *judge, const Exchange *exchange, Value *shared);

/* Gives the exchange's variables their first values, and unless `own_only` the shared ones too. */
void exchange_initialise(Judge *judge, const Exchange *exchange, bool own_only, Random *fresh);

/* The transition of `scope`'s state that `root` takes, or NULL. */
const Transition *machine_find(const Scope *scope, Cause cause, const Node *root, Arena *arena);

/* Finds a client message's transition, and makes it wait for what it is owed. */
void machine_send(Judge *judge, Message *message, const Scope *scope);

/* Counts `reply` towards the pending message at `position`. */
void machine_reply(Judge *judge, size_t position, const Node *reply);

/* Answers the oldest pending message by silence or a close. Returns false if no outcome fits. */
bool machine_trigger(Judge *judge, Trigger trigger);

/* Takes a transition that the server caused. */
void machine_take_unasked(Judge *judge, size_t exchange, const Transition *transition,
                          const Node *root);
