#include "campaign/campaign.h"

#include "base/escape.h"

/* The most work that `kill -9` can undo. Findings are committed at once. */
static const Nanoseconds commit_interval = 100 * MILLISECOND;

bool campaign_start(Campaign *campaign, const Suite *suite, const CampaignOptions *options,
                    Nanoseconds started, Error *error) {
    size_t count = suite->entries.count;
    *campaign = (Campaign){
        .suite = suite,
        .options = *options,
        .started = started,
        .last_commit = started,
        .case_count = options->case_limit > 0 ? size_min(options->case_limit, count) : count};
    campaign->coverage = coverage_start(suite->settings->spec, &campaign->arena);
    BITSET_EACH (index, &suite->breakable)
        campaign->coverage.rules[index].breakable = true;
    campaign->done = ARENA_NEW_MANY(&campaign->arena, bool, count);
    return !options->directory || directory_check(options->directory, options->reuse, error);
}

static const char *describe(const Suite *suite, Arena *arena) {
    const SuiteOptions *options = &suite->options;
    const Spec *spec = suite->settings->spec;
    Buffer text = {0};
    buffer_printf(&text, "--seed %llu --marking %s --depth %zu%s%s",
                  (unsigned long long)options->seed, marking_name(options->plan.marking),
                  options->plan.depth, options->exhaustive ? " --exhaustive" : "",
                  options->plan.no_deliver ? " --no-deliver" : "");
    for (size_t i = 0; i < options->rule_count; i++)
        buffer_printf(&text, " --rule %s", options->rules[i]);
    for (size_t i = 0; i < options->plan.sequence_count; i++)
        buffer_printf(&text, " --sequence %s", options->plan.sequences[i]);
    for (size_t i = 0; i < spec->variables.count; i++) {
        const Variable *variable = &spec->variables.items[i];
        if (variable->kind != VARIABLE_PARAMETER || variable->secret)
            continue;
        buffer_printf(&text, " --set %s=", variable->name);
        escape_bytes(&text, settings_text(suite->settings, i, arena));
    }
    const char *description = arena_string(arena, buffer_bytes(&text));
    buffer_free(&text);
    return description;
}

bool campaign_open_store(Campaign *campaign, const char *command, Error *error) {
    const Suite *suite = campaign->suite;
    if (!campaign->options.directory)
        return true;
    Identity identity = {suite->settings->spec, command, describe(suite, &campaign->arena), 0};
    identity.fingerprint = string_hash(identity.description, suite->fingerprint);
    campaign->store =
        store_open(campaign->options.directory, campaign->options.reuse, &identity, error);
    Progress progress = {&campaign->coverage,
                         campaign->done,
                         suite->entries.count,
                         &campaign->findings,
                         &campaign->buckets,
                         0,
                         0};
    if (!campaign->store || !store_load(campaign->store, &progress, &campaign->arena, error))
        return false;
    campaign->started -= progress.elapsed;
    campaign->last_breakdown = progress.last_breakdown;
    campaign->packed_spec = case_file_pack_spec(identity.spec);
    return true;
}

bool campaign_commit(Campaign *campaign, Error *error) {
    campaign->last_commit = clock_now();
    return !campaign->store || store_commit(campaign->store, campaign_elapsed(campaign), error);
}

bool campaign_settle_counts(Campaign *campaign, Error *error) {
    ARRAY_EACH (finding, campaign->findings) {
        if ((*finding)->unsettled == 0)
            continue;
        (*finding)->unsettled = 0;
        if (!store_put_finding(campaign->store, *finding, error))
            return false;
    }
    return true;
}

bool campaign_record(Campaign *campaign, size_t index, const Case *subject, const Score *score,
                     Error *error) {
    if (campaign->store &&
        (!store_add_case(campaign->store, index, case_id(subject), score, error) ||
         !campaign_settle_counts(campaign, error)))
        return false;
    coverage_add(&campaign->coverage, score);
    campaign->done[index] = true;
    if (clock_now() - campaign->last_commit < commit_interval)
        return true;
    const Observer *observer = &campaign->options.observer;
    observer->progress(observer->context, campaign);
    return campaign_commit(campaign, error);
}

void campaign_free(Campaign *campaign) {
    store_close(campaign->store);
    json_decref(campaign->packed_spec);
    arena_free(&campaign->arena);
}
