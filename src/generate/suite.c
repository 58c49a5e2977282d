/* Builds the suite, and puts its cases in order of value. */
#include "generate/generator.h"

#include <fnmatch.h>

/* Further contexts for a site that exists only inside a discouraged form. Few servers take such a
 * form at all, and the obsolete commands of a protocol would otherwise fill a third of the suite.
 */
enum { CONTEXTS_IF_DISCOURAGED = 2 };

/* A site, ready to be scheduled. */
typedef struct {
    const Site *site;
    ARRAY(const Candidate *) ways; /* the purest first */
    const Way **kept;              /* the same, where they outlive the generator */
    ARRAY(const Spot *) spots;     /* the further contexts where its rule can be broken */
} Row;

typedef struct {
    Generator *generator;
    ARRAY(Row) rows;
    HashSet scheduled;
} Scheduler;

static bool is_selected(const SuiteOptions *options, const Rule *rule) {
    bool selected = options->rule_count == 0;
    for (size_t i = 0; rule && i < options->rule_count; i++)
        selected |= fnmatch(options->rules[i], rule->id, FNM_CASEFOLD) == 0;
    return selected;
}

static bool check_globs(const Spec *spec, const SuiteOptions *options, Error *error) {
    for (size_t i = 0; i < options->rule_count; i++) {
        SuiteOptions one = {.rules = &options->rules[i], .rule_count = 1};
        bool found = false;
        ARRAY_EACH (rule, spec->rules)
            found |= (*rule)->side == SIDE_CLIENT && is_selected(&one, *rule);
        if (!found)
            return error_set(
                error, ERROR_INPUT,
                "no rule on client input matches %s\n  `nearmiss check` lists the rules.",
                options->rules[i]);
    }
    return true;
}

static bool spot_suits(const Spot *spot, const Site *site) {
    bool same_form = spot->transition && site->transition &&
                     spot->transition->examples.items == site->transition->examples.items;
    return site->kind == SITE_IN_MESSAGE ? same_form : spot->first_of_context && !same_form;
}

static void find_further_spots(Generator *generator, Row *row) {
    const Candidate *witness = row->ways.items[0];
    if (!row->site->rule || !witness->breaks)
        return;
    ARRAY_EACH (spot, generator->spots) {
        if (*spot == witness->spot || !spot_suits(*spot, row->site))
            continue;
        Trial trial = generator_try_briefly(generator, *spot, row->site, &witness->way);
        if (bitset_has(&trial.broken, row->site->rule->index))
            ARRAY_PUSH(&generator->work, &row->spots, *spot);
    }
}

static uint64_t rotation_of(const Site *site, uint64_t seed) {
    return string_hash(site->name, string_hash(site->rule->id, seed));
}

static void thin_out(Generator *generator, Row *row) {
    size_t count = row->spots.count;
    if (count <= CONTEXTS_IF_DISCOURAGED || generator->suite->options.exhaustive)
        return;
    size_t start = rotation_of(row->site, generator->suite->options.seed) % count;
    const Spot *kept[CONTEXTS_IF_DISCOURAGED];
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        kept[i] = row->spots.items[(start + i * count / COUNT_OF(kept)) % count];
    memcpy(row->spots.items, kept, sizeof kept);
    row->spots.count = COUNT_OF(kept);
}

static void add_row(Scheduler *scheduler, const SiteWork *work) {
    Generator *generator = scheduler->generator;
    Arena *arena = &generator->suite->arena;
    Row row = {.site = arena_clone(arena, &work->site, sizeof work->site)};
    const Candidate *best = NULL;
    ARRAY_EACH (candidate, work->candidates)
        if (!best ||
            ((*candidate)->breaks && (!best->breaks || (*candidate)->others < best->others)))
            best = *candidate;
    if (!best || !is_selected(&generator->suite->options, work->site.rule))
        return;
    ARRAY_PUSH(&generator->work, &row.ways, best);
    ARRAY_EACH (candidate, work->candidates)
        if (*candidate != best)
            ARRAY_PUSH(&generator->work, &row.ways, *candidate);
    row.kept = ARENA_NEW_MANY(&generator->work, const Way *, row.ways.count);
    for (size_t i = 0; i < row.ways.count; i++)
        row.kept[i] = arena_clone(arena, &row.ways.items[i]->way, sizeof(Way));
    find_further_spots(generator, &row);
    if (!work->is_plain)
        thin_out(generator, &row);
    generator->suite->site_count += work->site.rule != NULL;
    generator->suite->way_count += work->site.rule ? row.ways.count : 0;
    ARRAY_PUSH(&generator->work, &scheduler->rows, row);
}

/* Different rules can lead to the same bytes, which are then sent once. */
static void schedule(Scheduler *scheduler, const Row *row, size_t way, const Spot *spot) {
    Generator *generator = scheduler->generator;
    const Candidate *candidate = row->ways.items[way];
    spot = spot ? spot : candidate->spot;
    uint64_t key = number_hash(spot->mark.sequence << 20 | spot->mark.position, candidate->hash);
    key =
        number_hash(candidate->way.times << 3 | row->site->kind << 1 | candidate->way.hurried, key);
    if (hashset_add(&scheduler->scheduled, key, &generator->work))
        ARRAY_PUSH(&generator->suite->arena, &generator->suite->entries,
                   (Entry){row->site, row->kept[way], spot->mark});
}

static void schedule_one_for_each_rule(Scheduler *scheduler) {
    ARRAY_EACH (rule, scheduler->generator->spec->rules) {
        const Row *best = NULL;
        ARRAY_EACH (row, scheduler->rows)
            if (row->site->rule == *rule && row->ways.items[0]->breaks &&
                (!best || row->ways.items[0]->others < best->ways.items[0]->others))
                best = row;
        if (best)
            schedule(scheduler, best, 0, NULL);
    }
}

/* Every site's first way, then every site's second, and so on. Ambiguous ways come last, and only
 * if no other way has sent the same bytes. */
static void schedule_each_way(Scheduler *scheduler, bool ambiguous) {
    for (size_t way = 0, left = 1; left > 0; way++) {
        left = 0;
        ARRAY_EACH (row, scheduler->rows) {
            if (way < row->ways.count &&
                ambiguous == (row->site->rule && !row->ways.items[way]->breaks))
                schedule(scheduler, row, way, NULL);
            left += way + 1 < row->ways.count;
        }
    }
}

/* Strides through the ways, so that few contexts still get some of each kind, small and large. */
static size_t way_in_rotation(const Row *row, size_t context, uint64_t seed) {
    size_t count = row->ways.count;
    size_t start = rotation_of(row->site, seed + 1) % count;
    size_t way = (start + context * size_max(count, row->spots.count) / row->spots.count) % count;
    return row->ways.items[way]->breaks ? way : 0;
}

static void schedule_each_context(Scheduler *scheduler) {
    const SuiteOptions *options = &scheduler->generator->suite->options;
    for (size_t context = 0, left = 1; left > 0; context++) {
        left = 0;
        ARRAY_EACH (row, scheduler->rows) {
            if (context < row->spots.count)
                schedule(scheduler, row, way_in_rotation(row, context, options->seed),
                         row->spots.items[context]);
            left += context + 1 < row->spots.count;
        }
    }
    ARRAY_EACH (row, scheduler->rows)
        for (size_t way = 0; options->exhaustive && way < row->ways.count; way++)
            ARRAY_EACH (spot, row->spots)
                schedule(scheduler, row, way, *spot);
}

static void schedule_all(Generator *generator) {
    static const Site whole = {.name = "the whole conversation"};
    static const Way plain = {.name = "valid", .times = 1};
    Suite *suite = generator->suite;
    Scheduler scheduler = {.generator = generator};
    ARRAY_EACH (site, generator->sites)
        add_row(&scheduler, *site);
    Mark last = {0, suite->plan.sequences.items[0].moves.count - 1};
    ARRAY_PUSH(&suite->arena, &suite->entries, (Entry){&whole, &plain, last});
    schedule_one_for_each_rule(&scheduler);
    schedule_each_way(&scheduler, false);
    schedule_each_way(&scheduler, true);
    schedule_each_context(&scheduler);
}

/* Two ways can come to the same steps, as every valid control of a first example does. */
static void drop_repeats(Generator *generator) {
    Suite *suite = generator->suite;
    HashSet ids = {0};
    size_t kept = 0;
    ARRAY_EACH (entry, suite->entries) {
        arena_reset(&generator->scratch);
        Case subject = entry_case(&suite->plan, entry, &generator->scratch);
        uint64_t id = case_id(&subject);
        if (hashset_add(&ids, id, &generator->work))
            suite->entries.items[kept++] = *entry;
        suite->fingerprint = number_hash(id, suite->fingerprint);
    }
    suite->entries.count = kept;
}

static void generate(Generator *generator) {
    /* Twice, so that the parts of every example can be grafted onto every other. */
    for (size_t pass = 0; pass < 2; pass++)
        ARRAY_EACH (form, generator->forms)
            generator_find_variants(generator, *form, (*form)->spots.items[0]);
    ARRAY_EACH (form, generator->forms)
        generator_find_sites(generator, *form);
    generator_find_order_sites(generator);
    ARRAY_EACH (site, generator->sites)
        generator_refine(generator, *site);
    schedule_all(generator);
    drop_repeats(generator);
}

bool suite_build(Suite *suite, const Settings *settings, const SuiteOptions *options,
                 Error *error) {
    *suite = (Suite){.settings = settings, .options = *options};
    Generator generator = {.suite = suite, .spec = settings->spec};
    generator.donors = (Donors){.settings = settings, .arena = &generator.work};
    bool built = check_globs(settings->spec, options, error) &&
                 plan_make(&suite->plan, settings->spec, &options->plan, &suite->arena, error) &&
                 generator_find_spots(&generator, error);
    if (built)
        generate(&generator);
    arena_free(&generator.work);
    arena_free(&generator.scratch);
    arena_free(&generator.trial);
    return built;
}

void suite_free(Suite *suite) {
    arena_free(&suite->arena);
}

Case suite_case(const Suite *suite, size_t index, Arena *arena) {
    return entry_case(&suite->plan, &suite->entries.items[index], arena);
}
