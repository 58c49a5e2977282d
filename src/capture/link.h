/* Finds the IP packet in a frame. */
#pragma once

#include "base/bytes.h"

/* `type` is libpcap's number for a link type, or the one that files use. */
bool link_is_known(int type);

/* The frame from its IP header on. Empty if it carries something else. */
Bytes link_payload(int type, Bytes frame);
