#include "capture/interfaces.h"

#include "base/buffer.h"
#include "capture/wire.h"

#include <errno.h>
#include <pcap/dlt.h>
#include <stdlib.h>

enum {
    BLOCK_INTERFACE = 1,
    BLOCK_OLD_PACKET = 2,
    BLOCK_SIMPLE_PACKET = 3,
    BLOCK_PACKET = 6,
    BLOCK_SECTION = 0x0a0d0d0a,
    BYTE_ORDER_MAGIC = 0x1a2b3c4d,
};

enum {
    SMALLEST_BLOCK = 12,
    HEAD_SIZE = 16, /* holds every field that the filter reads or changes */
    MAX_INTERFACES = 65536,
};

typedef struct {
    FILE *file;
    int *link_type;
    bool is_big_endian;
    Buffer link_types;          /* of this section's interfaces, in two bytes each */
    uint32_t first_snap_length; /* which cuts simple packets */
    uint8_t head[HEAD_SIZE];
    Bytes unread_head;
    size_t unread_body;
} Filter;

static uint16_t field_16(const Filter *filter, size_t at) {
    uint16_t value = load_16(filter->head + at);
    return filter->is_big_endian ? value : __builtin_bswap16(value);
}

static uint32_t field_32(const Filter *filter, size_t at) {
    uint32_t value = load_32(filter->head + at);
    return filter->is_big_endian ? value : __builtin_bswap32(value);
}

static void set_field_32(Filter *filter, size_t at, uint32_t value) {
    store_32(filter->head + at, filter->is_big_endian ? value : __builtin_bswap32(value));
}

/* Fails for one too many, since libpcap keeps a record of each. */
static bool disguise_interface(Filter *filter) {
    if (filter->link_types.size / 2 == MAX_INTERFACES)
        return false;
    if (filter->link_types.size == 0)
        filter->first_snap_length = field_32(filter, 12);
    store_16(buffer_reserve(&filter->link_types, 2), field_16(filter, 8));
    filter->link_types.size += 2;
    store_16(filter->head + 8, filter->is_big_endian ? DLT_EN10MB : DLT_EN10MB << 8);
    set_field_32(filter, 12, 0);
    return true;
}

static void choose_interface(const Filter *filter, size_t index) {
    if (index < filter->link_types.size / 2)
        *filter->link_type = load_16(filter->link_types.data + index * 2);
}

static bool study_head(Filter *filter) {
    switch (field_32(filter, 0)) {
    case BLOCK_SECTION:
        filter->link_types.size = 0;
        break;
    case BLOCK_INTERFACE:
        return disguise_interface(filter);
    case BLOCK_PACKET:
        choose_interface(filter, field_32(filter, 8));
        break;
    case BLOCK_OLD_PACKET:
        choose_interface(filter, field_16(filter, 8));
        break;
    case BLOCK_SIMPLE_PACKET:
        choose_interface(filter, 0);
        if (filter->first_snap_length > 0 && field_32(filter, 8) > filter->first_snap_length)
            set_field_32(filter, 8, filter->first_snap_length);
        break;
    default:
        break;
    }
    return true;
}

/* Whatever is no sound block passes unchanged, for libpcap to complain of. */
static bool start_block(Filter *filter) {
    size_t size = fread(filter->head, 1, SMALLEST_BLOCK, filter->file);
    if (size == SMALLEST_BLOCK) {
        if (load_32(filter->head) == BLOCK_SECTION)
            filter->is_big_endian = load_32(filter->head + 8) == BYTE_ORDER_MAGIC;
        size_t length = field_32(filter, 4);
        if (length >= HEAD_SIZE)
            size += fread(filter->head + size, 1, HEAD_SIZE - size, filter->file);
        filter->unread_body = length - size_min(length, size);
    }
    filter->unread_head = (Bytes){filter->head, size};
    return size < HEAD_SIZE || study_head(filter);
}

/* Never crosses the end of a block, so that stdio cannot read ahead into the next packet. */
static ssize_t read_filtered(void *cookie, char *into, size_t size) {
    Filter *filter = cookie;
    if (filter->unread_head.size == 0 && filter->unread_body == 0 && !start_block(filter)) {
        errno = EOVERFLOW;
        return -1;
    }
    size_t head = size_min(size, filter->unread_head.size);
    memcpy(into, filter->unread_head.data, head);
    filter->unread_head = bytes_from(filter->unread_head, head);
    size_t body = fread(into + head, 1, size_min(size - head, filter->unread_body), filter->file);
    filter->unread_body -= body;
    return head + body == 0 && ferror(filter->file) ? -1 : (ssize_t)(head + body);
}

static int close_filtered(void *cookie) {
    Filter *filter = cookie;
    int result = fclose(filter->file);
    buffer_free(&filter->link_types);
    free(filter);
    return result;
}

FILE *interfaces_filter(FILE *file, int *link_type) {
    Filter *filter = heap_zeroed(sizeof *filter);
    filter->file = file;
    filter->link_type = link_type;
    FILE *filtered = fopencookie(
        filter, "r", (cookie_io_functions_t){.read = read_filtered, .close = close_filtered});
    if (!filtered)
        abort();
    return filtered;
}
