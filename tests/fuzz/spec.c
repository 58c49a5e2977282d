/* Any text is a spec or is refused with diagnostics, which cannot command a terminal. */
#include "spec/spec.h"
#include "base/file.h"
#include "harness.h"

#define PATH "fuzz.nm"

static void require_diagnostics(const Error *error) {
    Bytes message = bytes_of(error->message);
    REQUIRE(error->kind == ERROR_SPEC);
    REQUIRE(bytes_equal(bytes_slice(message, 0, strlen(PATH ":")), BYTES(PATH ":")));
    for (size_t i = 0; i < message.size; i++)
        REQUIRE(message.data[i] == '\n' || (message.data[i] >= ' ' && message.data[i] != 0x7f));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Bytes text = {data, size};
    if (text_decode(&text, &arena) && text.size <= MAX_SPEC_SIZE) {
        Error error = {0};
        Spec *spec = spec_parse(PATH, text, &error);
        if (!spec)
            require_diagnostics(&error);
        spec_free(spec);
    }
    arena_free(&arena);
    return 0;
}
