/* `run`: plays the suite against a server, and keeps what it finds. */
#pragma once

#include "campaign/campaign.h"

enum { MAX_JOBS = 64 };

typedef struct {
    TargetOptions target;
    Nanoseconds timeout;    /* for a reply; 0 scales it from the round trips seen */
    Nanoseconds time_limit; /* 0 for none; of this run, from its first case */
    size_t jobs;
} RunOptions;

/* Returns false if the run was cut short; the campaign then still holds all that was found. */
MUST_USE bool campaign_run(Campaign *campaign, const RunOptions *options, Error *error);
