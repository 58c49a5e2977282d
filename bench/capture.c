/* Writes a capture of SMTP conversations as a fuzzer might have had them: the suite's cases in
 * turn, each with a sender, a recipient and a client of its own, so that few messages recur.
 * Usage: bench-capture SPEC CONVERSATIONS FILE */
#include "capture/writer.h"
#include "generate/suite.h"
#include "measure/recording.h"
#include "setup.h"

/* Cases with more bytes than this are passed over, or they would be most of the file. */
enum { LARGEST = 8192 };

static bool personalise(Settings *settings, size_t number, Arena *arena, Error *error) {
    return settings_set(settings, BYTES("sender"),
                        bytes_of(arena_printf(arena, "s%zu@example.org", number)), arena, error) &&
           settings_set(settings, BYTES("recipient"),
                        bytes_of(arena_printf(arena, "r%zu@example.com", number)), arena, error) &&
           settings_set(settings, BYTES("client"),
                        bytes_of(arena_printf(arena, "c%zu.example.org", number)), arena, error);
}

static size_t size_of(Events events) {
    size_t size = 0;
    ARRAY_EACH (event, events)
        size += event->bytes.size;
    return size;
}

static bool write_conversations(const Suite *suite, Settings *settings, size_t count,
                                CaptureWriter *writer, Error *error) {
    Arena arena = {0};
    bool *too_large = heap_zeroed(suite->entries.count);
    bool going = true;
    for (size_t turn = 0, written = 0; going && written < count; turn++) {
        size_t index = turn % suite->entries.count;
        arena_reset(&arena);
        Case subject = suite_case(suite, index, &arena);
        Session session;
        if (too_large[index] || !(going = personalise(settings, turn, &arena, error)) ||
            !suite_rehearse(suite, &subject, NULL, &session, NULL, &arena))
            continue;
        Events events = recording_of_rehearsal(&session.judge).events;
        too_large[index] = size_of(events) > LARGEST;
        written += !too_large[index];
        going = too_large[index] ||
                capture_writer_add(writer, events, false, settings->spec->port, error);
    }
    free(too_large);
    arena_free(&arena);
    return going;
}

int main(int argc, char **argv) {
    if (argc != 4)
        give_up("usage: bench-capture SPEC CONVERSATIONS FILE");
    Arena arena = {0};
    Error error;
    Settings settings = load_settings(argv[1], &arena);
    Suite suite;
    CaptureWriter *writer = NULL;
    if (!suite_build(&suite, &settings, &(SuiteOptions){.plan.depth = 1}, &error) ||
        !(writer = capture_writer_open(argv[3], &error)) ||
        !write_conversations(&suite, &settings, strtoul(argv[2], NULL, 10), writer, &error) ||
        !capture_writer_close(writer, &error))
        give_up(error.message);
    return 0;
}
