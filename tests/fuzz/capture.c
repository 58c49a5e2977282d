/* Any bytes are a capture or are refused. Its conversations keep the header's promises, and come
 * back unchanged from a made-up TLS session. */
#include "capture/capture.h"
#include "capture/tls.h"
#include "harness.h"

static void require_closes_last(Events events) {
    bool closed[SIDE_COUNT] = {0};
    ARRAY_EACH (event, events) {
        REQUIRE(!closed[event->side]);
        closed[event->side] = event->closes;
    }
}

static void require_same(Events a, Events b) {
    REQUIRE(a.count == b.count);
    for (size_t i = 0; i < a.count; i++)
        REQUIRE(a.items[i].side == b.items[i].side && a.items[i].closes == b.items[i].closes &&
                bytes_equal(a.items[i].bytes, b.items[i].bytes));
}

static void check_tls(Events events) {
    Arena arena = {0};
    Events plain;
    REQUIRE(tls_unwrap(tls_wrap(events, &arena), &arena, &plain) == TLS_PLAIN);
    require_same(events, plain);
    while (events.count > 0 && !tls_starts_record(events.items[0].bytes))
        events = (Events){.items = events.items + 1, .count = events.count - 1};
    if (tls_unwrap(events, &arena, &plain) == TLS_PLAIN)
        require_closes_last(plain);
    arena_free(&arena);
}

typedef struct {
    bool datagrams;
    size_t bytes_left; /* of the file, since no byte is delivered twice */
} Reading;

static bool check(void *context, const Conversation *conversation) {
    Reading *reading = context;
    REQUIRE((conversation->flaw == FLAW_NONE) == (conversation->flaw_packet == 0));
    require_closes_last(conversation->events);
    ARRAY_EACH (event, conversation->events) {
        REQUIRE(event->packet > 0 && conversation->heard[event->side]);
        REQUIRE(event->bytes.size <= reading->bytes_left);
        reading->bytes_left -= event->bytes.size;
    }
    if (!reading->datagrams)
        check_tls(conversation->events);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint16_t PORTS[] = {25, 587};
    for (int datagrams = 0; size > 0 && datagrams < 2; datagrams++) {
        Reading reading = {datagrams, size};
        CaptureOptions options = {datagrams, PORTS, COUNT_OF(PORTS), check, &reading};
        CaptureSummary summary;
        Error error;
        FILE *file = fmemopen((void *)data, size, "r");
        REQUIRE(file);
        REQUIRE(capture_read(file, "fuzz", &options, &summary, &error) ||
                error.kind == ERROR_INPUT);
    }
    return 0;
}
