#include "measure/inputs.h"

#include "capture/capture.h"
#include "store/directory.h"

#include <fnmatch.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 32 };

#define CONVERT "\n  Convert it with: editcap -F pcapng FILE NEW_FILE"
#define UNPACK "\n  Unpack it first, or pipe it in and name the file -. Only gzip is read directly."
#define MAGIC(bytes) bytes, sizeof(bytes) - 1

/* These would otherwise pass for what a client sent. */
static const struct {
    const char *magic;
    size_t size, at;
    const char *reason;
} strangers[] = {
    {MAGIC("\x28\xb5\x2f\xfd"), 0, "is compressed with zstd" UNPACK},
    {MAGIC("\xfd\x37zXZ\0"), 0, "is compressed with xz" UNPACK},
    {MAGIC("1AY&SY"), 4, "is compressed with bzip2" UNPACK},
    {MAGIC("\x04\x22\x4d\x18"), 0, "is compressed with lz4" UNPACK},
    {MAGIC("\x1f\x8b\x08"), 0, "is compressed twice" UNPACK},
    {MAGIC("PK\x03\x04"), 0, "is a zip archive\n  Unpack it, and name the directory."},
    {MAGIC("ustar"), 257, "is a tar archive\n  Unpack it, and name the directory."},
    {MAGIC("SQLite format 3\0"), 0, "is a database\n  Record another tool's tests with tcpdump."},
    {MAGIC("snoop\0\0\0"), 0, "is a capture in the format of snoop" CONVERT},
    {MAGIC("+---------+---------------+"), 0, "is a capture in the format of K12 text" CONVERT},
    {MAGIC("GMBU"), 0, "is a capture in the format of Network Monitor" CONVERT},
    {MAGIC("RTSS"), 0, "is a capture in the format of Network Monitor" CONVERT},
    {MAGIC("XCP\0"), 0, "is a capture in the format of Sniffer" CONVERT},
    {MAGIC("TRSNIFF data"), 0, "is a capture in the format of Sniffer" CONVERT},
    {MAGIC("ObserverPktBuffer"), 0, "is a capture in the format of Observer" CONVERT},
    {MAGIC("\x05VNF"), 0, "is a capture in the format of Visual Networks" CONVERT},
};

static const char *const capture_names[] = {"*.pcap", "*.pcapng", "*.pcap*.gz", "*.cap", "*.cap.gz",
                                            "*.erf",  "*.ncf",    "*.ncfx",     "*.5vw", NULL};

static const char *const other_names[] = {
    "readme*", "licen[cs]e*", "copying", "makefile", "*.md",      "*.tsv", "*.csv",
    "*.log",   "*.html",      "*.xml",   "*.sarif",  "*.png",     "*.pdf", "*.sh",
    "*.py",    "*.nm",        "*.dict",  "*.y*ml",   "*.toml",    "*.ini", "*.conf",
    "*.pem",   "*.key*",      "*.db",    "*.db-*",   "*.partial", "*~",    NULL};

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_called(const char *path, const char *const *globs) {
    for (; *globs; globs++)
        if (fnmatch(*globs, base_name(path), FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* What each case file starts with, whatever an editor has done to its encoding or its layout. */
static bool starts_as_case_file(Bytes start) {
    char text[256];
    size_t size = 0;
    for (size_t i = 0; i < start.size && size + 1 < sizeof text; i++)
        if (start.data[i] > ' ' && start.data[i] <= '~')
            text[size++] = (char)start.data[i];
    text[size] = '\0';
    return *text == '{' && (strstr(text, "\"protocol\":") || strstr(text, "\"conversation\":["));
}

Content input_content(const Input *input, Bytes start, const char **reason) {
    if (capture_has_magic(start))
        return CONTENT_CAPTURE;
    if (!input->named && (start.size == 0 || is_called(input->path, other_names)))
        return CONTENT_OTHER;
    if (starts_as_case_file(start))
        return CONTENT_CASE_FILE;
    if (is_called(input->path, (const char *const[]){"*.json", "*.json.gz", NULL}))
        return input->named ? CONTENT_CASE_FILE : CONTENT_OTHER;
    *reason = start.size == 0 ? "is empty" : NULL;
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        if (bytes_equal(bytes_slice(start, strangers[i].at, strangers[i].size),
                        (Bytes){(const uint8_t *)strangers[i].magic, strangers[i].size}))
            *reason = strangers[i].reason;
    if (!*reason && is_called(input->path, capture_names))
        *reason =
            "does not start as pcap or pcapng does\n  If Wireshark opens it, save it as pcapng.";
    return *reason ? CONTENT_UNUSABLE : CONTENT_STREAM;
}

typedef struct {
    Arena *arena;
    Inputs *inputs;
    Error *error;
    struct stat output;
    struct stat folders[DEEPEST_FOLDER]; /* that are being walked */
    size_t depth;
} Walk;

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool has(const Walk *walk, const char *folder, const char *name) {
    return file_exists(arena_printf(walk->arena, "%s/%s", folder, name));
}

/* The one folder that holds the tests of a campaign of `gen`, or of AFL and its heirs. */
static const char *folder_of_tests(const Walk *walk, const char *folder) {
    if (has(walk, folder, DATABASE_NAME))
        return arena_printf(walk->arena, "%s/" CASES_NAME, folder);
    if (has(walk, folder, "replayable-queue"))
        return arena_printf(walk->arena, "%s/replayable-queue", folder);
    if (has(walk, folder, "queue") && has(walk, folder, "plot_data"))
        return arena_printf(walk->arena, "%s/queue", folder);
    return folder;
}

static bool walk_folder(Walk *walk, const char *folder, const struct stat *status) {
    for (size_t i = 0; i < walk->depth; i++)
        if (is_same_file(&walk->folders[i], status))
            return true;
    if (walk->depth == DEEPEST_FOLDER)
        return error_set(walk->error, ERROR_INPUT, "%s lies more than %d directories deep", folder,
                         DEEPEST_FOLDER);
    if (has(walk, folder, DATABASE_NAME) && !has(walk, folder, CASES_NAME)) {
        ARRAY_PUSH(walk->arena, walk->inputs, (Input){folder, true, true});
        return true;
    }
    Names entries = {0};
    bool going =
        directory_list(folder_of_tests(walk, folder), "", walk->arena, &entries, walk->error);
    walk->folders[walk->depth++] = *status;
    for (size_t i = 0; going && i < entries.count; i++) {
        const char *path = entries.items[i];
        struct stat entry;
        if (*base_name(path) == '.' || stat(path, &entry) != 0 ||
            is_same_file(&entry, &walk->output))
            continue;
        if (S_ISDIR(entry.st_mode))
            going = walk_folder(walk, path, &entry);
        else if (S_ISREG(entry.st_mode))
            ARRAY_PUSH(walk->arena, walk->inputs, (Input){path, false, false});
    }
    walk->depth--;
    return going;
}

/* Replacing a campaign removes the files in its folders. */
static bool is_in_output(const Walk *walk, const char *path) {
    char *prefix = arena_string(walk->arena, bytes_of(path));
    for (char *slash = prefix + strlen(prefix); slash; slash = strrchr(prefix, '/')) {
        struct stat status;
        *slash = '\0';
        if (stat(prefix, &status) == 0 && is_same_file(&status, &walk->output))
            return strcmp(prefix, path) == 0 || has(walk, prefix, DATABASE_NAME);
    }
    return false;
}

bool inputs_find(const Names *paths, const char *output, Arena *arena, Inputs *inputs,
                 Error *error) {
    Walk walk = {.arena = arena, .inputs = inputs, .error = error};
    if (output && stat(output, &walk.output) != 0)
        walk.output = (struct stat){0};
    ARRAY_EACH (operand, *paths) {
        const char *path = directory_of_operand(*operand, arena);
        struct stat status;
        bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
        if ((is_folder || fnmatch("*.json", path, 0) == 0) && is_in_output(&walk, path))
            return error_set(error, ERROR_INPUT,
                             "%s is to be measured, so -o cannot replace what is in %s", path,
                             output);
        if (!is_folder)
            ARRAY_PUSH(arena, inputs, (Input){path, true, false});
        else if (!walk_folder(&walk, path, &status))
            return false;
    }
    return true;
}
