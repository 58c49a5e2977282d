#include "cli/command.h"
#include "cli/shipped.h"

#include <strings.h>

static Spec *load_spec(const char *name, Arena *arena, Error *error) {
    for (size_t i = 0; shipped_spec_at(i); i++) {
        const ShippedSpec *shipped = shipped_spec_at(i);
        if (strcasecmp(name, shipped->name) == 0)
            return spec_parse(arena_printf(arena, "%s.nm", shipped->name), shipped->text, error);
    }
    Bytes text;
    if (file_read_text(name, MAX_SPEC_SIZE, arena, &text, error))
        return spec_parse(name, text, error);
    if (!file_exists(name) && !strpbrk(name, "./")) {
        error_set(error, ERROR_INPUT,
                  "there is no spec called %s\n  Give the path of a .nm file, or one of:", name);
        for (size_t i = 0; shipped_spec_at(i); i++)
            error_append(error, " %s", shipped_spec_at(i)->name);
    }
    return NULL;
}

static bool apply_settings(Invocation *invocation, bool stand_ins, Error *error) {
    Options *options = &invocation->options;
    Settings *settings = &invocation->settings;
    *settings = settings_of(invocation->spec, &options->arena);
    ARRAY_EACH (setting, options->settings)
        if (!settings_set(settings, setting->name, setting->value, &options->arena, error))
            return false;
    if (stand_ins)
        *settings = settings_with_stand_ins(settings, &options->arena);
    return settings_check(settings, error);
}

bool invocation_build_suite(Invocation *invocation, bool stand_ins, Error *error) {
    Options *options = &invocation->options;
    if (options->operands.count == 0)
        return error_set(error, ERROR_INPUT, "name a spec: %s, or the path of a .nm file",
                         shipped_spec_at(0)->name);
    if (options->operands.count > 1)
        return error_set(error, ERROR_INPUT,
                         "one spec is enough, and '%s' is a second\n"
                         "  A server's address goes after --connect, and its command after --.",
                         options->operands.items[1]);
    invocation->spec = load_spec(options->operands.items[0], &options->arena, error);
    if (!invocation->spec || !apply_settings(invocation, stand_ins, error) ||
        !suite_build(&invocation->suite, &invocation->settings, &options->suite, error))
        return false;
    if (invocation->suite.notice)
        console_notice(&invocation->console, invocation->suite.notice);
    return true;
}

static void suggest_resuming(const Campaign *campaign, Error *failure) {
    const char *directory = campaign->options.directory;
    if (failure->kind == ERROR_INTERRUPTED && campaign->store)
        error_append(failure, ": the same command with --resume goes on from here");
    else if ((failure->kind == ERROR_TARGET && campaign->store) ||
             (failure->kind == ERROR_LOCAL && directory && file_is_directory(directory)))
        error_append(failure, "\n  Once that is mended, go on with --resume.");
}

bool invocation_publish(Invocation *invocation, Results *results, Error *error) {
    Console *console = &invocation->console;
    (void)error;
    results_diagnose(results, &invocation->options.arena);
    gate_apply(&invocation->options.gate, results);
    invocation->found = results->assay.failed;
    if (console->wants_json)
        console->json = json_of_results(results);
    else
        report_results(&console->page, results);
    return true;
}

bool invocation_conclude(Invocation *invocation, Campaign *campaign, bool done, Error *error) {
    Results *results = &campaign->results;
    results->elapsed = clock_now() - campaign->started;
    if (done)
        return invocation_publish(invocation, results, error);
    suggest_resuming(campaign, error);
    Error later;
    if (results->coverage.cases + results->findings.count > 0 && error->kind != ERROR_LOCAL &&
        error->kind != ERROR_INPUT && !invocation_publish(invocation, results, &later))
        error_append(error, "\n  Also: %s", later.message);
    return false;
}

void invocation_free(Invocation *invocation) {
    suite_free(&invocation->suite);
    spec_free(invocation->spec);
    arena_free(&invocation->options.arena);
}
