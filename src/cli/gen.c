/* nearmiss gen: measures the suite and writes it, with no server. */
#include "campaign/gen.h"
#include "cli/command.h"

bool command_gen(Invocation *invocation, Error *error) {
    CampaignOptions *options = &invocation->options.campaign;
    if (options->reuse == REUSE_RESUME && !options->directory)
        return error_set(error, ERROR_INPUT, "name the directory to resume with -o DIR");
    if (!invocation_build_suite(invocation, true, error))
        return false;
    options->observer = console_observer(&invocation->console);
    interrupt_defer();
    Campaign campaign;
    bool done = campaign_start(&campaign, ORIGIN_GEN, &invocation->suite, options,
                               invocation->started, error) &&
                campaign_generate(&campaign, error);
    done = invocation_conclude(invocation, &campaign, done, error);
    campaign_free(&campaign);
    return done;
}
