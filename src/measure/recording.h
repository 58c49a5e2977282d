/* Conversations that come from no capture. Their events live in the caller's arena or the judge's.
 */
#pragma once

#include "capture/capture.h"
#include "judge/judge.h"

/* A file of what a client sent: the plain bytes, or messages that each follow their size in four
 * bytes with the low one first, as AFLNet writes them for replaying. */
Conversation recording_of_stream(Bytes contents, bool datagrams, Arena *arena);

/* What a capture of a rehearsed case would hold. Where a message was refused and the spec has
 * neither a sample of that nor lets the server stay silent, the server closes instead. */
Conversation recording_of_rehearsal(const Judge *judge);
