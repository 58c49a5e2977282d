/* `gen`: the suite with no server. */
#pragma once

#include "campaign/campaign.h"

/* Rehearses the suite, and writes each case if there is a directory. */
MUST_USE bool campaign_generate(Campaign *campaign, Error *error);
