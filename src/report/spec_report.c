/* What `check` says of a spec: its rules, states and parameters. */
#include "base/escape.h"
#include "report/report.h"

static size_t count_cases(const Suite *suite, const Rule *rule) {
    size_t count = 0;
    ARRAY_EACH (entry, suite->entries)
        count += entry->site->rule == rule;
    return count;
}

static void report_rules(Page *page, const Spec *spec, Side side) {
    int width = 0;
    ARRAY_EACH (rule, spec->rules)
        width = (int)size_max((size_t)width, strlen((*rule)->id));
    page_print(page, STYLE_BOLD, "Rules on %s\n",
               side == SIDE_CLIENT ? "the client's input" : "the server's replies");
    ARRAY_EACH (entry, spec->rules) {
        const Rule *rule = *entry;
        if (rule->side != side)
            continue;
        page_print(page, STYLE_PLAIN, "  %-*s  %-6s  %s ", width, rule->id, level_name(rule->level),
                   rule->text);
        page_print(page, STYLE_DIM, "(%s)", rule->source);
        page_print(page, STYLE_PLAIN, "%s\n", rule->refuse ? " [must be refused]" : "");
    }
}

static void report_yields(Page *page, const Spec *spec) {
    bool headed = false;
    ARRAY_EACH (rule, spec->rules) {
        if (((*rule)->yields.count > 0 || (*rule)->yields_any) && !headed) {
            page_print(page, STYLE_BOLD, "\nOverlaps\n");
            headed = true;
        }
        ARRAY_EACH (other, (*rule)->yields)
            page_print(page, STYLE_PLAIN, "  %s yields to %s\n", (*rule)->id, (*other)->id);
        if ((*rule)->yields_any)
            page_print(page, STYLE_PLAIN,
                       "  %s yields to any rule broken inside the form it forbids\n", (*rule)->id);
    }
}

static void report_states(Page *page, const Spec *spec) {
    page_print(page, STYLE_BOLD, "\nStates\n");
    ARRAY_EACH (entry, spec->states) {
        const State *state = *entry;
        page_print(page, STYLE_PLAIN, "  %s%s%s", state->name, state->index == 0 ? " (first)" : "",
                   state->final ? " (final)" : "");
        const char *separator = ": ";
        ARRAY_EACH (transition, state->transitions) {
            const State *target = transition_target(*transition, state);
            page_print(page, STYLE_PLAIN, "%s%s%s%s", separator, (*transition)->name,
                       target == state ? "" : " -> ", target == state ? "" : target->name);
            separator = ", ";
        }
        page_print(page, STYLE_PLAIN, "\n");
    }
}

static void report_parameters(Page *page, const Spec *spec) {
    Arena arena = {0};
    Settings defaults = settings_of(spec, &arena);
    bool headed = false;
    for (size_t i = 0; i < spec->variables.count; i++) {
        const Variable *variable = &spec->variables.items[i];
        if (variable->kind != VARIABLE_PARAMETER)
            continue;
        if (!headed)
            page_print(page, STYLE_BOLD, "\nParameters\n");
        headed = true;
        page_print(page, STYLE_PLAIN, "  %s %s%s", variable->name,
                   variable->initial  ? "= "
                   : variable->secret ? "(secret, required)"
                                      : "(required)",
                   escape_to_string(&arena, settings_text(&defaults, i, &arena), 200));
        page_print(page, STYLE_DIM, "%s%s", *variable->help ? "  " : "", variable->help);
        page_print(page, STYLE_PLAIN, "\n");
    }
    arena_free(&arena);
}

void report_spec(Page *page, const Suite *suite) {
    const Spec *spec = suite->settings->spec;
    report_rules(page, spec, SIDE_CLIENT);
    if (spec->rules.count > spec->client_rule_count) {
        page_print(page, STYLE_PLAIN, "\n");
        report_rules(page, spec, SIDE_SERVER);
    }
    report_yields(page, spec);
    report_states(page, spec);
    report_parameters(page, spec);
    page_print(page, STYLE_PLAIN, "\n");
    ARRAY_EACH (rule, spec->rules)
        if ((*rule)->side == SIDE_CLIENT && count_cases(suite, *rule) == 0)
            page_print(page, STYLE_WARNING,
                       "No case aims at %s. Add an example that it applies to.\n", (*rule)->id);
    page_print(page, STYLE_GOOD, "%s (%s port %u) is sound", spec->protocol,
               spec->datagrams ? "udp" : "tcp", spec->port);
    page_print(page, STYLE_PLAIN, ": ");
    page_count(page, spec->client_rule_count, "rule");
    page_print(page, STYLE_PLAIN, " on input, %zu on replies, ",
               spec->rules.count - spec->client_rule_count);
    page_count(page, spec->states.count, "state");
    page_print(page, STYLE_PLAIN, ", ");
    page_count(page, suite->entries.count, "case");
    page_print(page, STYLE_PLAIN, "\n");
}

static json_t *json_of_checked_rule(const Suite *suite, const Rule *rule) {
    json_t *json = json_of_rule(rule);
    json_t *yields = json_array();
    ARRAY_EACH (other, rule->yields)
        json_array_append_new(yields, json_string((*other)->id));
    json_object_update_new(json, json_pack("{s:b, s:o, s:b, s:I}", "refuse", rule->refuse, "yields",
                                           yields, "yields_any", rule->yields_any, "cases",
                                           (json_int_t)count_cases(suite, rule)));
    return json;
}

static json_t *json_of_state(const State *state) {
    json_t *transitions = json_array();
    ARRAY_EACH (transition, state->transitions)
        json_array_append_new(
            transitions, json_pack("{s:s, s:s?, s:s}", "name", (*transition)->name, "message",
                                   (*transition)->message ? (*transition)->message->name : NULL,
                                   "to", transition_target(*transition, state)->name));
    return json_pack("{s:s, s:b, s:o}", "name", state->name, "final", state->final, "transitions",
                     transitions);
}

static json_t *json_of_parameters(const Spec *spec) {
    Arena arena = {0};
    Settings defaults = settings_of(spec, &arena);
    json_t *parameters = json_array();
    for (size_t i = 0; i < spec->variables.count; i++) {
        const Variable *variable = &spec->variables.items[i];
        if (variable->kind == VARIABLE_PARAMETER)
            json_array_append_new(
                parameters,
                json_pack("{s:s, s:o?, s:b, s:s}", "name", variable->name, "default",
                          variable->initial ? json_of_bytes(settings_text(&defaults, i, &arena))
                                            : NULL,
                          "secret", variable->secret, "help", variable->help));
    }
    arena_free(&arena);
    return parameters;
}

json_t *json_of_spec(const Suite *suite) {
    const Spec *spec = suite->settings->spec;
    json_t *rules[SIDE_COUNT] = {json_array(), json_array()};
    ARRAY_EACH (rule, spec->rules)
        json_array_append_new(rules[(*rule)->side], json_of_checked_rule(suite, *rule));
    json_t *states = json_array();
    ARRAY_EACH (state, spec->states)
        json_array_append_new(states, json_of_state(*state));
    return json_pack("{s:i, s:s, s:s, s:i, s:o, s:o, s:o, s:o}", "format", FILE_FORMAT, "protocol",
                     spec->protocol, "transport", spec->datagrams ? "udp" : "tcp", "port",
                     (int)spec->port, "rules", rules[SIDE_CLIENT], "reply_rules",
                     rules[SIDE_SERVER], "states", states, "parameters", json_of_parameters(spec));
}
