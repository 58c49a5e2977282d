#include "diagnose/reach.h"

#include "base/escape.h"

static void try_entry(const Suite *suite, size_t index, Reach *reach, Arena *scratch) {
    Case subject = suite_case(suite, index, scratch);
    Session session;
    if (!suite_rehearse(suite, &subject, NULL, &session, NULL, scratch) || session.judge.unknown)
        return;
    size_t broken = bitset_count(&session.judge.broken);
    BITSET_EACH (rule, &session.judge.broken) {
        if (reach[rule].broken > 0 && reach[rule].broken <= broken)
            continue;
        reach[rule] = (Reach){true, broken, session.judge.broken, subject.site, subject.way};
        bitset_remove(&reach[rule].blockers, rule);
    }
}

Reach *reach_of_suite(const Suite *suite, Arena *arena) {
    const Spec *spec = suite->settings->spec;
    Reach *reach = ARENA_NEW_MANY(arena, Reach, spec->rules.count);
    Arena scratch = {0};
    for (size_t i = 0; i < suite->entries.count; i++) {
        const Rule *rule = suite->entries.items[i].site->rule;
        arena_reset(&scratch);
        if (rule && reach[rule->index].broken != 1)
            try_entry(suite, i, reach, &scratch);
    }
    arena_free(&scratch);
    const PlanOptions *plan = &suite->options.plan;
    ARRAY_EACH (rule, spec->rules)
        reach[(*rule)->index].searched =
            !plan->no_deliver && plan->sequence_count == 0 && suite_selects(&suite->options, *rule);
    return reach;
}

json_t *json_of_reach(const Spec *spec, const Reach *reach) {
    json_t *json = json_object();
    ARRAY_EACH (rule, spec->rules) {
        const Reach *own = &reach[(*rule)->index];
        if ((*rule)->side == SIDE_SERVER)
            continue;
        json_t *entry = json_pack("{s:b}", "searched", own->searched);
        if (own->broken > 0)
            json_object_update_new(entry, json_pack("{s:o, s:o, s:o}", "blocked_by",
                                                    json_of_rules(spec, &own->blockers), "site",
                                                    json_of_text(own->site), "way",
                                                    json_of_text(own->way)));
        json_object_set_new(json, (*rule)->id, entry);
    }
    return json;
}

Reach *reach_from_json(const Spec *spec, const json_t *json, Arena *arena) {
    Reach *reach = ARENA_NEW_MANY(arena, Reach, spec->rules.count);
    ARRAY_EACH (rule, spec->rules) {
        const json_t *entry = json_object_get(json, (*rule)->id);
        const char *site = json_string_value(json_object_get(entry, "site"));
        const char *way = json_string_value(json_object_get(entry, "way"));
        Reach *own = &reach[(*rule)->index];
        own->searched = json_is_true(json_object_get(entry, "searched"));
        if (!site || !way)
            continue;
        own->blockers = rules_from_json(spec, json_object_get(entry, "blocked_by"));
        own->broken = bitset_count(&own->blockers) + 1;
        own->site = escape_text_to_string(arena, site);
        own->way = escape_text_to_string(arena, way);
    }
    return reach;
}
