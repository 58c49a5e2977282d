/* nearmiss report: shows a stored campaign. */
#include "cli/command.h"

bool command_report(Invocation *invocation, Error *error) {
    Options *options = &invocation->options;
    const Gate *gate = &options->gate;
    if (options->operands.count != 1)
        return error_set(error, ERROR_INPUT, "name one campaign's directory");
    const char *directory = directory_of_operand(options->operands.items[0], &options->arena);
    Store *store = store_open_to_read(directory, error);
    Results results;
    bool done =
        store && results_load(&results, store, options->campaign.criterion, &options->arena, error);
    results.directory = directory;
    done = done && invocation_publish(invocation, &results, error);
    /* Making a report has succeeded whatever is in it, unless it was asked to judge. */
    if (done && !gate->has_kinds && !gate->baseline)
        invocation->found = results.assay.too_low;
    store_close(store);
    return done;
}
