#include "base/escape.h"

static void escape_as_hex(Buffer *out, uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    uint8_t text[] = {'\\', 'x', (uint8_t)digits[byte >> 4], (uint8_t)digits[byte & 15]};
    buffer_add(out, (Bytes){text, sizeof text});
}

void escape_bytes(Buffer *out, Bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte == '\r')
            buffer_add(out, BYTES("\\r"));
        else if (byte == '\n')
            buffer_add(out, BYTES("\\n"));
        else if (byte == '\t')
            buffer_add(out, BYTES("\\t"));
        else if (byte == '\\')
            buffer_add(out, BYTES("\\\\"));
        else if (byte < ' ' || byte > '~')
            escape_as_hex(out, byte);
        else
            buffer_add_byte(out, byte);
    }
}

bool unescape_bytes(Buffer *out, Bytes text) {
    static const char letters[] = "rnt0\\\"";
    static const char meanings[] = "\r\n\t\0\\\"";
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != '\\') {
            buffer_add_byte(out, text.data[i]);
            continue;
        }
        if (++i == text.size)
            return false;
        const char *letter = memchr(letters, text.data[i], sizeof letters - 1);
        if (letter) {
            buffer_add_byte(out, (uint8_t)meanings[letter - letters]);
            continue;
        }
        if (text.data[i] != 'x' || i + 2 >= text.size)
            return false;
        int high = hex_digit_value(text.data[i + 1]);
        int low = hex_digit_value(text.data[i + 2]);
        if (high < 0 || low < 0)
            return false;
        buffer_add_byte(out, (uint8_t)(high * 16 + low));
        i += 2;
    }
    return true;
}

void escape_shortened(Buffer *out, Bytes bytes, size_t limit) {
    if (bytes.size <= limit) {
        escape_bytes(out, bytes);
        return;
    }
    size_t head = limit / 2;
    size_t tail = limit / 4;
    escape_bytes(out, bytes_slice(bytes, 0, head));
    buffer_printf(out, "[...%zu more bytes...]", bytes.size - head - tail);
    escape_bytes(out, bytes_from(bytes, bytes.size - tail));
}

char *escape_to_string(Arena *arena, Bytes bytes, size_t limit) {
    Buffer text = {0};
    escape_shortened(&text, bytes, limit);
    char *copy = arena_string(arena, buffer_bytes(&text));
    buffer_free(&text);
    return copy;
}

/* Unicode's bidirectional controls, and its separators of lines and paragraphs. */
static bool steers_layout(uint32_t point) {
    return point == 0x061c || point == 0x200e || point == 0x200f ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

/* The size of the UTF-8 character that starts `text`, or 0 if it is malformed or a control. */
static size_t visible_character_size(Bytes text) {
    static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
    uint8_t lead = text.data[0];
    if (lead < 0x80)
        return (lead >= ' ' && lead <= '~') || lead == '\n' || lead == '\t';
    size_t size = (size_t)__builtin_clz(~((uint32_t)lead << 24));
    if (size < 2 || size > 4 || size > text.size)
        return 0;
    uint32_t point = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text.data[i] & 0x3fU);
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    bool forbidden_in_xml = point == 0xfffe || point == 0xffff;
    return point < smallest[size] || point > 0x10ffff || surrogate || forbidden_in_xml ||
                   steers_layout(point)
               ? 0
               : size;
}

void escape_text(Buffer *out, Bytes text) {
    while (text.size > 0) {
        size_t size = visible_character_size(text);
        if (size > 0)
            buffer_add(out, bytes_slice(text, 0, size));
        else
            escape_as_hex(out, text.data[0]);
        text = bytes_from(text, size_max(size, 1));
    }
}

char *escape_text_to_string(Arena *arena, const char *text) {
    Buffer safe = {0};
    escape_text(&safe, bytes_of(text));
    char *copy = arena_string(arena, buffer_bytes(&safe));
    buffer_free(&safe);
    return copy;
}
