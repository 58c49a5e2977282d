/* The results of `gen`, `run` and `replay`, for people. */
#include "base/escape.h"
#include "report/report.h"

enum { SHOWN_PER_RULE = 3, SHOWN_UTTERANCES = 16, SHOWN_FRAMES = 5 };

/* The closing table's columns, from the mildest to the gravest. */
static const struct {
    Reaction reaction;
    Style style;
} columns[] = {
    {REACTION_REFUSED, STYLE_PLAIN},    {REACTION_TOLERATED, STYLE_PLAIN},
    {REACTION_ACCEPTED, STYLE_WARNING}, {REACTION_CLOSED, STYLE_WARNING},
    {REACTION_HUNG, STYLE_BAD},         {REACTION_CRASHED, STYLE_BAD},
};

static Style style_of(FindingKind kind) {
    return kind <= KIND_HANG ? STYLE_BAD : STYLE_WARNING;
}

static void print_path(Page *page, const char *path) {
    escape_text(&page->text, bytes_of(path));
}

static void print_cell(Page *page, Style style, const char *heading, size_t count) {
    int width = (int)strlen(heading) + 2;
    if (count == 0)
        page_print(page, STYLE_DIM, "%*s", width, ".");
    else
        page_print(page, style, "%*zu", width, count);
}

static void report_table(Page *page, const Coverage *coverage, bool live) {
    int width = 4;
    ARRAY_EACH (rule, coverage->spec->rules)
        if ((*rule)->side == SIDE_CLIENT)
            width = (int)size_max((size_t)width, strlen((*rule)->id));
    page_print(page, STYLE_BOLD, "%-*s  broken  alone", width, "rule");
    for (size_t i = 0; live && i < COUNT_OF(columns); i++)
        page_print(page, STYLE_BOLD, "  %s", reaction_name(columns[i].reaction));
    page_print(page, STYLE_PLAIN, "\n");
    ARRAY_EACH (rule, coverage->spec->rules) {
        const RuleCoverage *counts = &coverage->rules[(*rule)->index];
        if ((*rule)->side != SIDE_CLIENT || counts->violated == 0)
            continue;
        page_print(page, STYLE_PLAIN, "%-*s", width, (*rule)->id);
        print_cell(page, STYLE_PLAIN, "broken", counts->violated);
        print_cell(page, STYLE_PLAIN, "alone", counts->alone);
        for (size_t i = 0; live && i < COUNT_OF(columns); i++)
            print_cell(page, columns[i].style, reaction_name(columns[i].reaction),
                       counts->reactions[columns[i].reaction]);
        page_print(page, STYLE_PLAIN, "\n");
    }
}

static void report_uncovered_rule(Page *page, const Coverage *coverage, const Rule *rule,
                                  bool live) {
    const RuleCoverage *counts = &coverage->rules[rule->index];
    page_print(page, STYLE_PLAIN, "  %s: ", rule->id);
    if (live && rule_is_not_offered(counts))
        page_print(page, STYLE_PLAIN, "not offered: this server never let its cases get that far");
    else if (counts->violated == 0)
        page_print(page, STYLE_PLAIN, "%s",
                   counts->met ? "no case broke it" : "vacuous: no valid input met its guard");
    else if (counts->blocker_count == 0)
        page_print(page, STYLE_PLAIN, "broken only where other rules could not be decided");
    else
        page_print(page, STYLE_PLAIN, "possibly redundant; blocked by");
    BITSET_EACH (index, &counts->blockers)
        page_print(page, STYLE_PLAIN, " %s", coverage->spec->rules.items[index]->id);
    page_print(page, STYLE_PLAIN, "\n");
}

static bool is_whole(const Campaign *campaign) {
    return campaign->coverage.cases == campaign->suite->entries.count &&
           campaign->suite->options.rule_count == 0;
}

/* A run that was limited has left many rules untried, and naming each would say nothing. */
static void report_uncovered(Page *page, const Campaign *campaign, bool live) {
    const Coverage *coverage = &campaign->coverage;
    bool whole = is_whole(campaign);
    bool headed = false;
    ARRAY_EACH (rule, coverage->spec->rules) {
        const RuleCoverage *counts = &coverage->rules[(*rule)->index];
        if ((*rule)->side != SIDE_CLIENT || counts->alone > 0 || (!whole && counts->aimed == 0))
            continue;
        if (!headed)
            page_print(page, STYLE_BOLD, "\nRules not broken alone\n");
        headed = true;
        report_uncovered_rule(page, coverage, *rule, live);
    }
}

static void report_departures(Page *page, const Coverage *coverage) {
    bool headed = false;
    ARRAY_EACH (rule, coverage->spec->rules) {
        size_t count = coverage->rules[(*rule)->index].violated;
        if ((*rule)->side != SIDE_SERVER || (*rule)->level != LEVEL_SHOULD || count == 0)
            continue;
        if (!headed)
            page_print(page, STYLE_BOLD, "\nAdvice that the replies did not follow\n");
        headed = true;
        page_print(page, STYLE_PLAIN, "  %s (%s), in ", (*rule)->text, (*rule)->source);
        page_count(page, count, "case");
        page_print(page, STYLE_PLAIN, "\n");
    }
}

void report_finding_briefly(Page *page, const Finding *finding) {
    page_print(page, style_of(finding->kind), "%s", kind_name(finding->kind));
    page_print(page, STYLE_PLAIN, "%s: %s at %s: %s", finding->confirmed ? "" : " (unconfirmed)",
               finding->rule ? finding->rule : "valid input", finding->site, finding->summary);
    if (*finding->location)
        page_print(page, STYLE_PLAIN, " (%s)", finding->location);
}

static bool is_alike(const Finding *a, const Finding *b) {
    return a->kind == b->kind && !kind_is_breakdown(a->kind) &&
           strcmp(a->rule ? a->rule : "", b->rule ? b->rule : "") == 0;
}

static void report_finding(Page *page, const Finding *finding, const Spec *spec, bool cites) {
    const Rule *rule = finding->rule ? spec_find_rule(spec, bytes_of(finding->rule)) : NULL;
    page_print(page, STYLE_PLAIN, "  ");
    report_finding_briefly(page, finding);
    if (rule && cites)
        page_print(page, STYLE_DIM, "\n      %s: %s", rule->source, rule->text);
    page_print(page, STYLE_PLAIN, "\n      ");
    print_path(page, finding->path);
    page_print(page, STYLE_DIM, "  first at case %zu, in %zu in all", finding->first_case,
               finding->count);
    page_print(page, STYLE_PLAIN, "\n");
}

/* One rule that is wrongly accepted at many sites is shown as a group, by its first few. */
static void report_group(Page *page, const Findings *findings, size_t first, const Spec *spec) {
    const Finding *leader = findings->items[first];
    for (size_t i = 0; i < first; i++)
        if (is_alike(findings->items[i], leader))
            return;
    size_t count = 0;
    for (size_t i = first; i < findings->count; i++) {
        const Finding *finding = findings->items[i];
        if (i != first && !is_alike(finding, leader))
            continue;
        if (count < SHOWN_PER_RULE)
            report_finding(page, finding, spec, count == 0);
        else
            page_print(page, STYLE_PLAIN, "%s%s",
                       count == SHOWN_PER_RULE ? "      and the same at " : ", ", finding->site);
        count++;
    }
    if (count > SHOWN_PER_RULE)
        page_print(page, STYLE_PLAIN, "\n");
}

static void report_findings(Page *page, const Findings *findings, const Spec *spec) {
    if (findings->count > 0)
        page_print(page, STYLE_BOLD, "\nFindings\n");
    for (FindingKind kind = KIND_CRASH; kind < KIND_COUNT; kind++)
        for (size_t i = 0; i < findings->count; i++)
            if (findings->items[i]->kind == kind)
                report_group(page, findings, i, spec);
}

static void report_finding_counts(Page *page, const Findings *findings) {
    if (findings->count == 0) {
        page_print(page, STYLE_GOOD, "No findings");
        return;
    }
    page_count(page, findings->count, "finding");
    const char *separator = ": ";
    for (FindingKind kind = KIND_CRASH; kind < KIND_COUNT; kind++) {
        size_t count = 0;
        ARRAY_EACH (finding, *findings)
            count += (*finding)->kind == kind;
        if (count == 0)
            continue;
        page_print(page, STYLE_PLAIN, "%s", separator);
        page_print(page, style_of(kind), "%zu %s", count, kind_name(kind));
        separator = ", ";
    }
    if (findings_confirmed(findings) < findings->count)
        page_print(page, STYLE_PLAIN, " (%zu unconfirmed)",
                   findings->count - findings_confirmed(findings));
}

static void report_totals(Page *page, const Campaign *campaign) {
    const Coverage *coverage = &campaign->coverage;
    page_print(page, STYLE_BOLD, "\nSVCov %.1f%%", 100 * coverage_svcov(coverage));
    page_print(page, STYLE_PLAIN, ": %zu of %zu rules broken alone, %zu broken at all",
               coverage->covered, coverage->spec->client_rule_count, coverage->violated);
    if (is_whole(campaign))
        page_print(page, STYLE_PLAIN, ", %zu vacuous", coverage_vacuous(coverage));
    page_print(page, STYLE_PLAIN, "\n");
    if (coverage->cases < campaign->suite->entries.count)
        page_print(page, STYLE_PLAIN, "%zu of ", coverage->cases);
    page_count(page, campaign->suite->entries.count, "case");
    page_print(page, STYLE_PLAIN,
               " in %.1f s: %zu semi-valid, %zu valid, %zu invalid, %zu undecided",
               clock_seconds(campaign_elapsed(campaign)), coverage->verdicts[VERDICT_SEMI_VALID],
               coverage->verdicts[VERDICT_VALID], coverage->verdicts[VERDICT_INVALID],
               coverage->verdicts[VERDICT_UNDECIDED]);
    if (coverage->uncounted > 0)
        page_print(page, STYLE_PLAIN, ", %zu not let through to the bad step", coverage->uncounted);
    page_print(page, STYLE_PLAIN, "\n");
}

void report_campaign(Page *page, const Campaign *campaign, bool live) {
    report_table(page, &campaign->coverage, live);
    report_uncovered(page, campaign, live);
    if (live)
        report_departures(page, &campaign->coverage);
    report_findings(page, &campaign->findings, campaign->coverage.spec);
    report_totals(page, campaign);
    if (campaign->target_died)
        page_print(page, STYLE_BAD,
                   "The server died or hung, and did not come back. Start it again, and go on with "
                   "--resume.\n");
    if (live)
        report_finding_counts(page, &campaign->findings);
    else if (campaign->store)
        page_print(page, STYLE_PLAIN, "Cases written");
    if (campaign->store) {
        page_print(page, STYLE_PLAIN, "; see ");
        print_path(page, campaign->options.directory);
        page_print(page, STYLE_PLAIN, "\n");
    } else {
        page_print(page, STYLE_PLAIN,
                   "Nothing was written: name a directory with -o to keep the cases.\n");
    }
}

void report_progress(Page *page, const Campaign *campaign) {
    const Coverage *coverage = &campaign->coverage;
    double seconds = clock_seconds(campaign_elapsed(campaign));
    page_print(page, STYLE_PLAIN, "%zu/%zu cases, %.0f/s, SVCov %.1f%%, ", coverage->cases,
               campaign->case_count, (double)coverage->cases / seconds,
               100 * coverage_svcov(coverage));
    page_count(page, campaign->findings.count, "finding");
}

static void report_symptom(Page *page, const Symptom *symptom, bool in_full) {
    Arena arena = {0};
    Finding finding = {0};
    finding_describe(&finding, &(Evidence){.symptom = *symptom, .confirmed = true}, &arena);
    page_print(page, STYLE_PLAIN, "\n  ");
    report_finding_briefly(page, &finding);
    const Fault *fault = symptom->fault;
    for (size_t i = 0; in_full && fault && i < size_min(fault->frame_count, SHOWN_FRAMES); i++)
        page_print(page, STYLE_DIM, "\n      %s  %s",
                   escape_text_to_string(&arena, fault->frames[i].function),
                   escape_text_to_string(&arena, fault->frames[i].location));
    arena_free(&arena);
}

void report_replayed(Page *page, const Replayed *replayed, bool in_full) {
    if (!in_full && !replayed->expected && replayed->symptoms.count == 0)
        return;
    print_path(page, replayed->path);
    if (replayed->repeated)
        page_print(page, STYLE_BAD, ": repeated");
    else if (replayed->expected)
        page_print(page, STYLE_GOOD, ": did not repeat");
    else if (replayed->symptoms.count == 0)
        page_print(page, STYLE_GOOD, ": nothing found");
    if (in_full)
        transcript_show(&page->text, replayed->play, replayed->settings, SHOWN_UTTERANCES);
    ARRAY_EACH (symptom, replayed->symptoms)
        report_symptom(page, symptom, in_full);
    page_print(page, STYLE_PLAIN, "\n");
}

void report_replay_results(Page *page, const ReplayResults *results) {
    page_count(page, results->cases, "case");
    page_print(page, STYLE_PLAIN, " replayed");
    if (results->expected > 0)
        page_print(page, STYLE_PLAIN, ", %zu of %zu findings repeated", results->repeated,
                   results->expected);
    page_print(page, STYLE_PLAIN, ". ");
    report_finding_counts(page, &results->findings);
    page_print(page, STYLE_PLAIN, "\n");
}
