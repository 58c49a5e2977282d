#include "campaign/gate.h"

static bool add_finding(Gate *gate, const json_t *finding, Arena *arena) {
    const char *id = json_string_value(json_object_get(finding, "id"));
    if (id)
        hashset_slot(&gate->known, string_hash(id, 0), arena)->value = gate;
    return id != NULL;
}

/* A finding's own file, or the output of --json. */
static bool load_file(Gate *gate, const char *path, Arena *arena, Error *error) {
    Arena scratch = {0};
    Bytes text = {0};
    bool read = file_read_text(path, MAX_CASE_FILE_SIZE, &scratch, &text, error);
    json_error_t problem;
    json_t *json = read ? json_loadb((const char *)text.data, text.size, 0, &problem) : NULL;
    if (read && !json)
        read = error_set(error, ERROR_INPUT, "line %d of the baseline %s is not JSON: %s",
                         problem.line, path, problem.text);
    const json_t *list = json_object_get(json, "findings");
    bool usable = json_is_array(list) || add_finding(gate, json_object_get(json, "finding"), arena);
    for (size_t i = 0; i < json_array_size(list); i++)
        add_finding(gate, json_array_get(list, i), arena);
    json_decref(json);
    arena_free(&scratch);
    return read && (usable || error_set(error, ERROR_INPUT,
                                        "the baseline %s is neither a finding's file nor the "
                                        "output of --json",
                                        path));
}

bool gate_load(Gate *gate, Arena *arena, Error *error) {
    if (!gate->baseline)
        return true;
    if (!file_is_directory(gate->baseline))
        return load_file(gate, gate->baseline, arena, error);
    const char *folder = arena_printf(arena, "%s/" FINDINGS_NAME, gate->baseline);
    Names files = {0};
    if (!directory_list(file_is_directory(folder) ? folder : gate->baseline, ".json", arena, &files,
                        error))
        return false;
    ARRAY_EACH (file, files)
        if (!load_file(gate, *file, arena, error))
            return false;
    return true;
}

void gate_apply(const Gate *gate, Results *results) {
    Assay *assay = &results->assay;
    *assay = (Assay){gate->baseline != NULL, gate->known.count, .least = gate->least};
    ARRAY_EACH (entry, results->findings) {
        Finding *finding = *entry;
        finding->known = hashset_get(&gate->known, string_hash(finding->id, 0)) != NULL;
        /* A crash that did not repeat is still a server that died. */
        finding->fails = (finding->confirmed || finding->kind == KIND_CRASH) && !finding->known &&
                         (!gate->has_kinds || gate->kinds[finding->kind]);
        assay->gone -= finding->known;
        assay->failed |= finding->fails;
    }
    assay->too_low = 100 * (double)results_covered_in_all(results) <
                     gate->least * (double)size_max(results_offered(results), 1);
    assay->failed |= assay->too_low || results->target_died;
}
