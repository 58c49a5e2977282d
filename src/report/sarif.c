/* SARIF 2.1.0, with the properties that GitHub's code scanning asks for beyond the standard. */
#include "report/dossier.h"
#include "report/source_tree.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const Dossier *dossier;
    SourceTree sources;
    json_t *rules;
} Log;

/* In a message, braces make a placeholder and "](" a link: SARIF 3.11.5 and 3.11.6. */
static json_t *json_of_message(const char *text) {
    Buffer plain = {0};
    for (const char *at = text; *at; at++) {
        if (*at == '(' && at > text && at[-1] == ']')
            buffer_printf(&plain, "\\x28");
        else
            buffer_add_byte(&plain, (uint8_t)*at);
        if (*at == '{' || *at == '}')
            buffer_add_byte(&plain, (uint8_t)*at);
    }
    json_t *json = json_pack("{s:o}", "text", json_of_text(buffer_string(&plain)));
    buffer_free(&plain);
    return json;
}

/* Relative where it can be, since that is how a viewer finds it in a repository. */
static json_t *json_of_uri(const char *path) {
    char here[PATH_MAX];
    size_t size = getcwd(here, sizeof here) ? strlen(here) : 0;
    if (size > 0 && strncmp(path, here, size) == 0 && path[size] == '/')
        path += size + strspn(path + size, "/");
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    Buffer uri = {0};
    buffer_printf(&uri, "%s", *path == '/' ? "file://" : "");
    for (const uint8_t *at = (const uint8_t *)path; *at; at++) {
        bool plain = ascii_is_letter(*at) || ascii_is_digit(*at) || strchr("/-._~", *at);
        buffer_printf(&uri, plain ? "%c" : "%%%02X", *at);
    }
    json_t *json = json_string(buffer_string(&uri));
    buffer_free(&uri);
    return json;
}

static json_t *json_of_place(const char *path, int line) {
    return json_pack("{s:{s:o}, s:{s:i}}", "artifactLocation", "uri", json_of_uri(path), "region",
                     "startLine", line);
}

/* NULL unless `location` is a file and a line. */
static json_t *json_of_source(Log *log, const char *location) {
    const char *colon = strrchr(location, ':');
    char *end = NULL;
    long line = colon && colon > location ? strtol(colon + 1, &end, 10) : 0;
    if (line < 1 || line > INT_MAX || *end)
        return NULL;
    const char *name = arena_printf(log->dossier->arena, "%.*s", (int)(colon - location), location);
    return json_of_place(source_tree_find(&log->sources, name), (int)line);
}

static json_t *json_of_location(Log *log, const Exhibit *exhibit) {
    json_t *place = json_of_source(log, exhibit->finding->location);
    ARRAY_EACH (call, exhibit->stack)
        place = place ? place : json_of_source(log, call->location);
    return json_pack("{s:o}", "physicalLocation",
                     place ? place : json_of_place(exhibit->finding->path, 1));
}

static json_t *json_of_stack(Log *log, const Exhibit *exhibit) {
    json_t *frames = json_array();
    ARRAY_EACH (call, exhibit->stack)
        json_array_append_new(frames, json_pack("{s:{s:o*, s:o}}", "location", "physicalLocation",
                                                json_of_source(log, call->location), "message",
                                                json_of_message(call->function)));
    return json_pack("{s:o}", "frames", frames);
}

static void add_descriptor(Log *log, const char *id, const char *text, const char *source,
                           const char *level) {
    const char *cited =
        arena_printf(log->dossier->arena, "%s%s%s", source, *source ? ": " : "", text);
    json_array_append_new(log->rules,
                          json_pack("{s:o, s:o, s:o, s:o, s:{s:s}, s:{s:[s]}}", "id",
                                    json_of_text(id), "shortDescription", json_of_message(text),
                                    "fullDescription", json_of_message(cited), "help",
                                    json_of_message(cited), "defaultConfiguration", "level", level,
                                    "properties", "tags", dossier_spec(log->dossier)->protocol));
}

/* The spec's rules come first, in its order. A finding with none gets a rule for its kind. */
static size_t descriptor_index(Log *log, const Exhibit *exhibit) {
    if (exhibit->rule)
        return exhibit->rule->index;
    const char *id =
        arena_printf(log->dossier->arena, "valid-input-%s", kind_name(exhibit->finding->kind));
    size_t index = 0;
    json_t *rule = NULL;
    json_array_foreach (log->rules, index, rule)
        if (strcmp(json_string_value(json_object_get(rule, "id")), id) == 0)
            return index;
    add_descriptor(log, id, "A server handles valid input", "", "error");
    return index;
}

static const char *level_of(const Finding *finding) {
    if (finding->fails)
        return "error";
    return finding->confirmed ? "warning" : "note";
}

static json_t *json_of_properties(const Dossier *dossier, const Finding *finding) {
    return json_pack("{s:s, s:o, s:b, s:I, s:o, s:o}", "kind", kind_name(finding->kind), "site",
                     json_of_text(finding->site), "confirmed", finding->confirmed, "count",
                     (json_int_t)finding->count, "case", json_of_text(finding->path), "replay",
                     json_of_text(dossier_replay_command(dossier, finding)));
}

/* GitHub tells alerts apart by primaryLocationLineHash, and by no other fingerprint. */
static json_t *json_of_result(Log *log, const Exhibit *exhibit) {
    const Dossier *dossier = log->dossier;
    const Finding *finding = exhibit->finding;
    size_t index = descriptor_index(log, exhibit);
    json_t *result = json_pack(
        "{s:O, s:I, s:s, s:o, s:[o], s:{s:s, s:s+}, s:o}", "ruleId",
        json_object_get(json_array_get(log->rules, index), "id"), "ruleIndex", (json_int_t)index,
        "level", level_of(finding), "message", json_of_message(dossier_describe(dossier, finding)),
        "locations", json_of_location(log, exhibit), "partialFingerprints", "nearmissFinding/v1",
        finding->id, "primaryLocationLineHash", finding->id, ":1", "properties",
        json_of_properties(dossier, finding));
    if (exhibit->stack.count > 0)
        json_object_set_new(result, "stacks", json_pack("[o]", json_of_stack(log, exhibit)));
    if (dossier->results->assay.has_baseline)
        json_object_set_new(result, "baselineState",
                            json_string(finding->known ? "unchanged" : "new"));
    return result;
}

static void notify(json_t *notes, const char *level, const char *text) {
    json_array_append_new(
        notes, json_pack("{s:s, s:o}", "level", level, "message", json_of_message(text)));
}

static json_t *json_of_invocation(const Dossier *dossier) {
    const Results *results = dossier->results;
    json_t *notes = json_array();
    if (dossier->setback)
        notify(notes, "error", dossier->setback);
    if (results->target_died)
        notify(notes, "error", dossier_death);
    if (results->assay.too_low)
        notify(notes, "warning", dossier_threshold(dossier));
    ARRAY_EACH (warning, results->warnings)
        notify(notes, "warning", *warning);
    return json_pack("{s:b, s:o}", "executionSuccessful",
                     !dossier->setback && !results->target_died, "toolExecutionNotifications",
                     notes);
}

void dossier_as_sarif(const Dossier *dossier, Buffer *out) {
    const Coverage *coverage = &dossier->results->coverage;
    Log log = {dossier, {.arena = dossier->arena}, json_array()};
    ARRAY_EACH (rule, coverage->spec->rules)
        add_descriptor(&log, (*rule)->id, (*rule)->text, (*rule)->source,
                       (*rule)->level == LEVEL_MUST ? "error" : "warning");
    json_t *results = json_array();
    ARRAY_EACH (exhibit, dossier->exhibits)
        json_array_append_new(results, json_of_result(&log, exhibit));
    json_t *run =
        json_pack("{s:{s:{s:s, s:s, s:o}}, s:[o], s:o, s:{s:f, s:I}}", "tool", "driver", "name",
                  "nearmiss", "semanticVersion", dossier->version, "rules", log.rules,
                  "invocations", json_of_invocation(dossier), "results", results, "properties",
                  "svcov", coverage_svcov(coverage), "cases", (json_int_t)coverage->cases);
    json_t *json = json_pack("{s:s, s:s, s:[o]}", "$schema",
                             "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                             "sarif-schema-2.1.0.json",
                             "version", "2.1.0", "runs", run);
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    if (!text)
        abort();
    buffer_printf(out, "%s\n", text);
    free(text);
    json_decref(json);
}
