/* A driver whose target is looked after: restarted when it breaks down, and probed for life. */
#pragma once

#include "finding/symptom.h"

/* The cases played since the target was last fresh, oldest first. */
typedef struct {
    const void *source;
    size_t count;
    Case (*get)(const void *source, size_t index, Arena *arena);
} History;

typedef struct {
    Driver driver;
    const Case *probe; /* a valid conversation that delivers nothing */
    bool used;         /* the server has been talked to since it started */
    bool damaged;      /* it has crashed or hung since */
    bool dead;         /* it cannot be restarted, and has not come back */
    size_t restarts;
} Rig;

/* Plays a case, on a restarted server if the last one broke down. With `fresh`, any server that can
 * be restarted is. `earlier` may be NULL. Returns NULL if the run cannot go on. */
MUST_USE Play *rig_play(Rig *rig, const Cases *earlier, const Case *subject, PlayOptions options,
                        bool fresh, Arena *arena, Error *error);

/* The liveness probe. Returns NULL if the run cannot go on. */
MUST_USE Play *rig_probe(Rig *rig, Arena *arena, Error *error);

/* Whether a server that cannot be restarted has stopped listening or answering. If so, gives
 * whatever supervises it a few seconds to bring it back, and sets `dead` if nothing does. */
bool rig_finds_server_gone(Rig *rig);

/* What to tell the user if the server has turned out unable to do TLS, or else NULL. */
const char *rig_tls_notice(const Rig *rig, Arena *arena);

bool play_succeeded(const Play *play);
