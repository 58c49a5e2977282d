#include "campaign/gen.h"

static bool write_case(const Campaign *campaign, size_t index, const Session *session,
                       const Transcript *transcript, Error *error) {
    const Judge *judge = &session->judge;
    json_t *details = json_pack("{s:s, s:o}", "verdict", verdict_name(judge_verdict(judge)),
                                "broken", json_of_rules(judge->spec, &judge->broken));
    json_t *file = case_file_make(session->subject, campaign->suite->settings,
                                  campaign->packed_spec, transcript, details);
    const char *path =
        arena_printf(judge->arena, "%s/" CASES_NAME "/%06zu-%s.json", campaign->options.directory,
                     index + 1, id_text(case_id(session->subject), judge->arena));
    bool written = json_write(path, file, false, error);
    json_decref(file);
    json_decref(details);
    return written;
}

static bool generate_case(Campaign *campaign, size_t index, Memo *memo, Arena *arena,
                          Error *error) {
    const Suite *suite = campaign->suite;
    Case subject = suite_case(suite, index, arena);
    Session session;
    Transcript transcript = {0};
    bool played = suite_rehearse(suite, &subject, memo, &session, &transcript, arena);
    Score score = score_of(&session.judge);
    score.aim = subject.rule ? subject.rule->index : NO_RULE;
    score.counted = played;
    return (!campaign->store || write_case(campaign, index, &session, &transcript, error)) &&
           campaign_record(campaign, index, &subject, &score, error);
}

bool campaign_generate(Campaign *campaign, Error *error) {
    Arena arena = {0};
    Memo memo = {0};
    bool going = campaign_open_store(campaign, error) &&
                 (!campaign->store ||
                  directory_make(
                      arena_printf(&arena, "%s/" CASES_NAME, campaign->options.directory), error));
    for (size_t i = 0; going && i < campaign->case_count && !interrupt_pending(); i++) {
        arena_reset(&arena);
        going = campaign->done[i] || generate_case(campaign, i, &memo, &arena, error);
    }
    arena_free(&arena);
    memo_free(&memo);
    return going && campaign_finish(campaign, error) &&
           (!interrupt_pending() || error_set(error, ERROR_INTERRUPTED, "interrupted"));
}
