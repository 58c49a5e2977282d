#include "capture/tls.h"

#include "base/buffer.h"
#include "capture/wire.h"

enum { RECORD_CHANGE_CIPHER = 20, RECORD_ALERT, RECORD_HANDSHAKE, RECORD_DATA };
enum { CLIENT_HELLO = 1, SERVER_HELLO = 2, CLOSE_NOTIFY = 0 };
enum {
    RECORD_HEADER = 5,
    MAX_FRAGMENT = 1 << 14,
    MAX_RECORD = MAX_FRAGMENT + 2048, /* RFC 5246 6.2.3 */
    VERSION_1_2 = 0x0303,
    SESSION_ID_AT = 38, /* in a hello, after its type, length, version and random */
};

/* The made-up session is TLS_PSK_WITH_NULL_SHA (RFC 4785), which needs no certificate. */
enum { FILLER_MAC_SIZE = 20 };
#define SUITE "\x00\x2c"
#define RANDOM "nearmiss made up this handshake."
#define FINISHED                                                                                   \
    "\x14\0\0\x0c"                                                                                 \
    "not verified"

static bool starts_header(Bytes bytes) {
    return bytes.size >= 3 && bytes.data[0] >= RECORD_CHANGE_CIPHER &&
           bytes.data[0] <= RECORD_DATA && bytes.data[1] == 3 && bytes.data[2] <= 4 &&
           (bytes.size < RECORD_HEADER || load_16(bytes.data + 3) <= MAX_RECORD);
}

/* RFC 5246 E.2: a length with its top bit set, the type, and the version that is offered. */
static bool starts_old_hello(Bytes bytes) {
    if (bytes.size < 5 || bytes.data[0] < 0x80 || bytes.data[2] != CLIENT_HELLO)
        return false;
    uint16_t version = load_16(bytes.data + 3);
    return version == 2 || (version >= 0x0300 && version <= VERSION_1_2);
}

bool tls_starts_record(Bytes bytes) {
    return starts_header(bytes) || starts_old_hello(bytes);
}

bool tls_starts_hello(Bytes bytes) {
    return starts_old_hello(bytes) ||
           (starts_header(bytes) && bytes.data[0] == RECORD_HANDSHAKE &&
            (bytes.size <= RECORD_HEADER || bytes.data[RECORD_HEADER] == CLIENT_HELLO));
}

static void add_records(Buffer *wire, uint8_t type, Bytes content, size_t mac_size) {
    for (; content.size > 0; content = bytes_from(content, MAX_FRAGMENT)) {
        Bytes part = bytes_slice(content, 0, MAX_FRAGMENT);
        uint8_t *record = buffer_reserve(wire, RECORD_HEADER + part.size + mac_size);
        record[0] = type;
        store_16(record + 1, VERSION_1_2);
        store_16(record + 3, part.size + mac_size);
        memcpy(record + RECORD_HEADER, part.data, part.size);
        memset(record + RECORD_HEADER + part.size, 0, mac_size);
        wire->size += RECORD_HEADER + part.size + mac_size;
    }
}

static void add_finished(Buffer *wire) {
    add_records(wire, RECORD_CHANGE_CIPHER, BYTES("\x01"), 0);
    add_records(wire, RECORD_HANDSHAKE, BYTES(FINISHED), FILLER_MAC_SIZE);
}

/* Moves what is in `wire` into a new event. */
static void flush(Buffer *wire, Event event, Events *events, Arena *arena) {
    event.bytes = arena_bytes(arena, buffer_bytes(wire));
    ARRAY_PUSH(arena, events, event);
    wire->size = 0;
}

static void add_handshake(Buffer *wire, Events *events, Arena *arena) {
    /* The hellos have no session id, compression or extension. */
    add_records(wire, RECORD_HANDSHAKE,
                BYTES("\x01\0\0\x29\x03\x03" RANDOM "\0\0\x02" SUITE "\x01\0"), 0);
    flush(wire, (Event){.side = SIDE_CLIENT}, events, arena);
    add_records(wire, RECORD_HANDSHAKE, BYTES("\x02\0\0\x26\x03\x03" RANDOM "\0" SUITE "\0"), 0);
    add_records(wire, RECORD_HANDSHAKE, BYTES("\x0e\0\0\0"), 0); /* ServerHelloDone */
    flush(wire, (Event){.side = SIDE_SERVER}, events, arena);
    add_records(wire, RECORD_HANDSHAKE, BYTES("\x10\0\0\x0a\0\x08nearmiss"),
                0); /* the key's name */
    add_finished(wire);
    flush(wire, (Event){.side = SIDE_CLIENT}, events, arena);
    add_finished(wire);
    flush(wire, (Event){.side = SIDE_SERVER}, events, arena);
}

Events tls_wrap(Events plain, Arena *arena) {
    Events events = {0};
    Buffer wire = {0};
    add_handshake(&wire, &events, arena);
    ARRAY_EACH (event, plain) {
        add_records(&wire, RECORD_DATA, event->bytes, FILLER_MAC_SIZE);
        flush(&wire, *event, &events, arena);
    }
    buffer_free(&wire);
    return events;
}

/* The size of the MAC of a suite with no encryption, or 0 for any other suite. */
static size_t null_mac_size(uint16_t suite) {
    static const struct {
        uint16_t suite, mac_size;
    } SUITES[] = {
        {0x0001, 16}, {0x0002, 20}, {0x003b, 32}, {0x002c, 20}, {0x002d, 20},
        {0x002e, 20}, {0x00b0, 32}, {0x00b1, 48}, {0x00b4, 32}, {0x00b5, 48},
        {0x00b8, 32}, {0x00b9, 48}, {0xc001, 20}, {0xc006, 20}, {0xc00b, 20},
        {0xc010, 20}, {0xc015, 20}, {0xc039, 20}, {0xc03a, 32}, {0xc03b, 48},
    };
    for (size_t i = 0; i < COUNT_OF(SUITES); i++)
        if (SUITES[i].suite == suite)
            return SUITES[i].mac_size;
    return 0;
}

typedef struct {
    Buffer unread;   /* the start of a record */
    uint64_t packet; /* where that began */
    uint8_t *text;   /* with room for all that the side sent */
    size_t text_size;
    bool is_protected; /* it has sent ChangeCipherSpec */
    bool closed;
} Direction;

typedef struct {
    Direction directions[SIDE_COUNT];
    size_t mac_size; /* 0 until the server has chosen a NULL cipher */
    Events plain;
    Arena *arena;
} Unwrapper;

static void emit(Unwrapper *unwrapper, Side side, Bytes bytes, bool closes) {
    Direction *direction = &unwrapper->directions[side];
    Events *plain = &unwrapper->plain;
    if (direction->closed || (bytes.size == 0 && !closes))
        return;
    uint8_t *end = direction->text + direction->text_size;
    if (plain->count == 0 || plain->items[plain->count - 1].side != side)
        ARRAY_PUSH(unwrapper->arena, plain, (Event){side, {end, 0}, false, direction->packet});
    if (bytes.size > 0)
        memcpy(end, bytes.data, bytes.size);
    direction->text_size += bytes.size;
    plain->items[plain->count - 1].bytes.size += bytes.size;
    plain->items[plain->count - 1].closes = direction->closed = closes;
}

static size_t mac_size_of_hello(Bytes hello) {
    if (hello.size <= SESSION_ID_AT || hello.data[0] != SERVER_HELLO)
        return 0;
    Bytes choice = bytes_from(hello, SESSION_ID_AT + 1 + (size_t)hello.data[SESSION_ID_AT]);
    bool is_uncompressed = choice.size >= 3 && choice.data[2] == 0;
    return is_uncompressed ? null_mac_size(load_16(choice.data)) : 0;
}

/* Returns false where nothing more can be read. */
static bool read_record(Unwrapper *unwrapper, Side side, uint8_t type, Bytes content) {
    Direction *direction = &unwrapper->directions[side];
    if (unwrapper->mac_size == 0) {
        if (side == SIDE_SERVER && type == RECORD_HANDSHAKE)
            unwrapper->mac_size = mac_size_of_hello(content);
        return unwrapper->mac_size > 0 || (side == SIDE_CLIENT && type == RECORD_HANDSHAKE);
    }
    if (!direction->is_protected) {
        direction->is_protected = type == RECORD_CHANGE_CIPHER;
        return type != RECORD_DATA;
    }
    if (type == RECORD_CHANGE_CIPHER || content.size < unwrapper->mac_size)
        return false;
    content.size -= unwrapper->mac_size;
    if (type == RECORD_DATA)
        emit(unwrapper, side, content, false);
    else if (type == RECORD_ALERT && content.size == 2 && content.data[1] == CLOSE_NOTIFY)
        emit(unwrapper, side, (Bytes){0}, true);
    return true;
}

static bool read_event(Unwrapper *unwrapper, const Event *event) {
    Direction *direction = &unwrapper->directions[event->side];
    if (direction->unread.size == 0)
        direction->packet = event->packet;
    buffer_add(&direction->unread, event->bytes);
    Bytes rest = buffer_bytes(&direction->unread);
    while (rest.size >= RECORD_HEADER) {
        bool is_old = unwrapper->mac_size == 0 && starts_old_hello(rest);
        if (!is_old && !starts_header(rest))
            return false;
        size_t size = is_old ? 2 + (load_16(rest.data) & 0x7fffu)
                             : RECORD_HEADER + (size_t)load_16(rest.data + 3);
        if (size > rest.size)
            break;
        if (!is_old && !read_record(unwrapper, event->side, rest.data[0],
                                    bytes_slice(rest, RECORD_HEADER, size - RECORD_HEADER)))
            return false;
        rest = bytes_from(rest, size);
        direction->packet = event->packet;
    }
    if (rest.size < direction->unread.size)
        buffer_drop(&direction->unread, direction->unread.size - rest.size);
    if (event->closes)
        emit(unwrapper, event->side, (Bytes){0}, true);
    return true;
}

static Bytes first_bytes(Events events) {
    ARRAY_EACH (event, events)
        if (event->bytes.size > 0)
            return event->bytes;
    return (Bytes){0};
}

TlsReading tls_unwrap(Events events, Arena *arena, Events *plain) {
    *plain = (Events){0};
    if (!tls_starts_record(first_bytes(events)))
        return TLS_ABSENT;
    size_t sizes[SIDE_COUNT] = {0};
    ARRAY_EACH (event, events)
        sizes[event->side] += event->bytes.size;
    Unwrapper unwrapper = {.arena = arena};
    for (Side side = 0; side < SIDE_COUNT; side++)
        unwrapper.directions[side].text = arena_take(arena, sizes[side]);
    size_t read = 0;
    while (read < events.count && read_event(&unwrapper, &events.items[read]))
        read++;
    for (Side side = 0; side < SIDE_COUNT; side++)
        buffer_free(&unwrapper.directions[side].unread);
    if (unwrapper.mac_size == 0 || read < events.count)
        return TLS_ENCRYPTED;
    *plain = unwrapper.plain;
    return TLS_PLAIN;
}
