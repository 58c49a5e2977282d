#include "capture/fragments.h"

#include "base/buffer.h"

#include <stdlib.h>

enum {
    PATIENCE_SECONDS = 60, /* RFC 8200 4.5 */
    MAX_UNITS = MAX_IP_SIZE / FRAGMENT_UNIT + 1,
};

typedef struct {
    uint8_t filled[MAX_UNITS / 8 + 1]; /* a bit for each unit that some fragment covers */
    size_t whole_units;                /* before the first hole */
    size_t size;                       /* 0 until the last fragment comes */
    size_t captured;                   /* where a short snap length first took bytes */
} Progress;

struct Assembly {
    Packet first; /* the fragment at offset 0, or until that comes the first one captured */
    Buffer bytes;
    Progress progress;
    bool delivered; /* `bytes` has been visited, and only copies of its fragments came since */
};

static Assembly *assembly_at(const Fragments *fragments, size_t age) {
    return fragments->ring[(fragments->oldest + age) % MAX_ASSEMBLIES];
}

static bool is_filled(const Progress *progress, size_t unit) {
    return progress->filled[unit / 8] >> (unit % 8) & 1;
}

static void restart(Assembly *assembly, const Packet *fragment) {
    assembly->first = *fragment;
    assembly->progress = (Progress){.captured = SIZE_MAX};
    assembly->bytes.size = 0;
    assembly->delivered = false;
}

static void deliver(const Fragments *fragments, const Assembly *assembly) {
    const Progress *progress = &assembly->progress;
    size_t whole = progress->whole_units * FRAGMENT_UNIT;
    size_t size = progress->size > 0 ? progress->size : MAX_IP_SIZE + FRAGMENT_UNIT;
    Packet datagram = assembly->first;
    datagram.payload = bytes_slice(buffer_bytes(&assembly->bytes), 0,
                                   size_min(size_min(whole, size), progress->captured));
    datagram.loss = progress->captured < whole ? FLAW_SNAPPED : FLAW_GAP;
    /* Without the last fragment, all that is known is that there was one. */
    datagram.missing = progress->size > 0 ? size - datagram.payload.size : 1;
    fragments->visit(fragments->context, &datagram);
}

static void drop_oldest(Fragments *fragments) {
    const Assembly *assembly = assembly_at(fragments, 0);
    if (!assembly->delivered)
        deliver(fragments, assembly);
    fragments->oldest = (fragments->oldest + 1) % MAX_ASSEMBLIES;
    fragments->count--;
}

static Assembly *find_assembly(Fragments *fragments, const Packet *fragment) {
    for (size_t age = fragments->count; age-- > 0;) {
        Assembly *assembly = assembly_at(fragments, age);
        const Packet *first = &assembly->first;
        if (first->fragment.id == fragment->fragment.id && first->protocol == fragment->protocol &&
            endpoint_same_host(&first->from, &fragment->from) &&
            endpoint_same_host(&first->to, &fragment->to))
            return assembly;
    }
    if (fragments->count == MAX_ASSEMBLIES)
        drop_oldest(fragments);
    Assembly **slot = &fragments->ring[(fragments->oldest + fragments->count++) % MAX_ASSEMBLIES];
    if (!*slot)
        *slot = heap_zeroed(sizeof **slot);
    restart(*slot, fragment);
    return *slot;
}

static void extend_with_zeros(Buffer *buffer, size_t size) {
    if (size <= buffer->size)
        return;
    memset(buffer_reserve(buffer, size - buffer->size), 0, size - buffer->size);
    buffer->size = size;
}

static void fill(Assembly *assembly, const Packet *fragment) {
    Progress *progress = &assembly->progress;
    size_t offset = fragment->fragment.offset;
    size_t end = offset + packet_size(fragment);
    if (fragment->fragment.more)
        end -= end % FRAGMENT_UNIT;
    else if (progress->size == 0)
        progress->size = end;
    extend_with_zeros(&assembly->bytes, end);
    for (size_t at = offset; at < end; at += FRAGMENT_UNIT) {
        size_t unit = at / FRAGMENT_UNIT;
        if (is_filled(progress, unit))
            continue;
        progress->filled[unit / 8] |= (uint8_t)(1 << unit % 8);
        Bytes part = bytes_slice(fragment->payload, at - offset, FRAGMENT_UNIT);
        if (part.size > 0)
            memcpy(assembly->bytes.data + at, part.data, part.size);
        if (part.size < size_min(FRAGMENT_UNIT, end - at))
            progress->captured = size_min(progress->captured, at + part.size);
    }
    while (is_filled(progress, progress->whole_units))
        progress->whole_units++;
}

void fragments_add(Fragments *fragments, const Packet *fragment) {
    size_t offset = fragment->fragment.offset;
    if (offset + packet_size(fragment) > MAX_IP_SIZE)
        return;
    Assembly *assembly = find_assembly(fragments, fragment);
    Progress *progress = &assembly->progress;
    Bytes known = bytes_slice(buffer_bytes(&assembly->bytes), offset, fragment->payload.size);
    if (assembly->delivered && !bytes_equal(known, fragment->payload))
        restart(assembly, fragment);
    if (offset == 0 && !is_filled(progress, 0))
        assembly->first = *fragment;
    fill(assembly, fragment);
    if (progress->size == 0 || progress->whole_units * FRAGMENT_UNIT < progress->size)
        return;
    deliver(fragments, assembly);
    *progress = (Progress){.captured = SIZE_MAX};
    assembly->delivered = true;
}

void fragments_expire(Fragments *fragments, int64_t seconds) {
    while (fragments->count > 0 &&
           llabs(seconds - assembly_at(fragments, 0)->first.seconds) > PATIENCE_SECONDS)
        drop_oldest(fragments);
}

void fragments_finish(Fragments *fragments) {
    while (fragments->count > 0)
        drop_oldest(fragments);
    for (size_t i = 0; i < MAX_ASSEMBLIES && fragments->ring[i]; i++) {
        buffer_free(&fragments->ring[i]->bytes);
        free(fragments->ring[i]);
        fragments->ring[i] = NULL;
    }
}
