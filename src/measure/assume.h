/* Judges what a client sent when the server's side is not known. The spec's samples stand in for
 * the replies: a sound message succeeds, and a broken one gets whichever answer suits what the
 * client sends next. Nothing is taken to have been sent too soon. */
#pragma once

#include "judge/judge.h"

/* Answers what is pending, such as the greeting. `next` is what the client goes on to send. */
void assume_answers(Judge *judge, Bytes next);

/* Returns how many bytes it took, which is fewer than all if the rest is TLS or is not whole. */
size_t assume_feed(Judge *judge, Bytes bytes, Extent extent);
