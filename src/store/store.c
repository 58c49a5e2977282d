#include "store/store.h"

#include "base/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { STORE_FORMAT = 1, APPLICATION_ID = 0x6e6d6973 /* "nmis" */ };

/* A set of rules is a blob with one bit for each, in the order of the stored spec, lowest first. */
static const char schema[] =
    "CREATE TABLE campaign (command TEXT, protocol TEXT, spec BLOB, description TEXT,"
    "  fingerprint INTEGER, nanoseconds INTEGER);"
    "CREATE TABLE cases (number INTEGER PRIMARY KEY, id INTEGER, counted INTEGER, verdict INTEGER,"
    "  messages INTEGER, aim INTEGER, charged INTEGER, reaction INTEGER,"
    "  applied BLOB, broken BLOB, met BLOB, broken_by_server BLOB);"
    "CREATE TABLE findings (id TEXT PRIMARY KEY, kind TEXT, rule TEXT, site TEXT, summary TEXT,"
    "  location TEXT, first_case INTEGER, count INTEGER, confirmed INTEGER);"
    "CREATE TABLE buckets (key INTEGER PRIMARY KEY, finding TEXT);";

struct Store {
    Arena arena;
    const char *directory, *path;
    const Spec *spec;
    int lock;
    sqlite3 *db;
    sqlite3_stmt *add_case;
};

static bool reject(const Store *store, const char *reason, Error *error) {
    return error_set(
        error, ERROR_INPUT,
        "%s is damaged, or is not a campaign: %s\n"
        "  Its findings still replay. Name another directory, or start again with --force.",
        store->path, reason);
}

/* SQLite forgets why a write to its log failed, and calls a full disk by several names. */
static const char *cause_of_failure(const Store *store, int last_errno) {
    struct statvfs disk;
    if (last_errno == EFBIG || last_errno == EDQUOT)
        return strerror(last_errno);
    if (sqlite3_errcode(store->db) == SQLITE_FULL ||
        (statvfs(store->directory, &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail < 16))
        return strerror(ENOSPC);
    int cause = sqlite3_system_errno(store->db);
    return cause != 0 ? strerror(cause) : sqlite3_errmsg(store->db);
}

static bool fail(const Store *store, Error *error) {
    int last_errno = errno;
    int code = sqlite3_errcode(store->db);
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        return reject(store, sqlite3_errmsg(store->db), error);
    return error_set(error, ERROR_LOCAL, "cannot write %s: %s", store->path,
                     cause_of_failure(store, last_errno));
}

static bool execute(const Store *store, const char *sql, Error *error) {
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || fail(store, error);
}

static sqlite3_stmt *prepare(const Store *store, const char *sql, Error *error) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail(store, error);
    return statement;
}

/* Binds a value for each letter of `kinds` (t text, i int64_t, b Bytes), and runs the statement. */
static bool run(const Store *store, sqlite3_stmt *statement, Error *error, const char *kinds,
                va_list values) {
    for (int i = 0; kinds[i]; i++) {
        if (kinds[i] == 't') {
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        } else if (kinds[i] == 'i') {
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        } else {
            Bytes blob = va_arg(values, Bytes);
            sqlite3_bind_blob64(statement, i + 1, blob.data, blob.size, SQLITE_STATIC);
        }
    }
    bool done = sqlite3_step(statement) == SQLITE_DONE || fail(store, error);
    sqlite3_reset(statement);
    return done;
}

static bool run_prepared(const Store *store, sqlite3_stmt *statement, Error *error,
                         const char *kinds, ...) {
    va_list values;
    va_start(values, kinds);
    bool done = run(store, statement, error, kinds, values);
    va_end(values);
    return done;
}

static bool run_once(const Store *store, const char *sql, Error *error, const char *kinds, ...) {
    sqlite3_stmt *statement = prepare(store, sql, error);
    va_list values;
    va_start(values, kinds);
    bool done = statement && run(store, statement, error, kinds, values);
    va_end(values);
    sqlite3_finalize(statement);
    return done;
}

typedef bool RowReader(const Store *store, sqlite3_stmt *row, void *context, Error *error);

static bool for_each_row(const Store *store, const char *sql, RowReader *read, void *context,
                         Error *error) {
    sqlite3_stmt *statement = prepare(store, sql, error);
    bool going = statement != NULL;
    for (int step = SQLITE_ROW; going && step == SQLITE_ROW;) {
        step = sqlite3_step(statement);
        going = step == SQLITE_ROW ? read(store, statement, context, error)
                                   : step == SQLITE_DONE || fail(store, error);
    }
    sqlite3_finalize(statement);
    return going;
}

static const char *text_at(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

static bool read_number(const Store *store, sqlite3_stmt *row, void *number, Error *error) {
    (void)store, (void)error;
    *(int64_t *)number = sqlite3_column_int64(row, 0);
    return true;
}

static bool check_identity(const Store *store, sqlite3_stmt *row, void *context, Error *error) {
    const Identity *identity = *(const Identity **)context;
    if (strcmp(text_at(row, 0), identity->command) != 0)
        return error_set(error, ERROR_INPUT,
                         "%s was made by `nearmiss %s`, so `%s` cannot resume it", store->directory,
                         text_at(row, 0), identity->command);
    Bytes spec = {sqlite3_column_blob(row, 1), (size_t)sqlite3_column_bytes(row, 1)};
    if (!bytes_equal(spec, store->spec->text))
        return error_set(
            error, ERROR_INPUT,
            "the campaign in %s was started with another spec, or another version of it\n"
            "  Its findings still replay. Name another directory, or start again with --force.",
            store->directory);
    if ((uint64_t)sqlite3_column_int64(row, 3) != identity->fingerprint)
        return error_set(error, ERROR_INPUT,
                         "the campaign in %s has other cases than these options give\n"
                         "  It was started with: %s\n  This run has:        %s",
                         store->directory, text_at(row, 2), identity->description);
    return true;
}

static bool create(Store *store, const Identity *identity, Error *error) {
    return execute(store, schema, error) &&
           execute(store,
                   arena_printf(&store->arena,
                                "PRAGMA user_version = %d; PRAGMA application_id = %d",
                                STORE_FORMAT, APPLICATION_ID),
                   error) &&
           run_once(store, "INSERT INTO campaign VALUES (?, ?, ?, ?, ?, 0)", error, "ttbti",
                    identity->command, store->spec->protocol, store->spec->text,
                    identity->description, (int64_t)identity->fingerprint) &&
           execute(store, "COMMIT; BEGIN", error);
}

/* Sets `format` to 0 for a database with nothing in it yet. */
static bool check_format(const Store *store, int64_t *format, Error *error) {
    int64_t application = 0;
    int64_t tables = 0;
    if (!for_each_row(store, "PRAGMA user_version", read_number, format, error) ||
        !for_each_row(store, "PRAGMA application_id", read_number, &application, error) ||
        !for_each_row(store, "SELECT count(*) FROM sqlite_master", read_number, &tables, error))
        return false;
    if (tables > 0 && (application != APPLICATION_ID || *format < 1))
        return reject(store, "another program made it", error);
    return *format <= STORE_FORMAT ||
           error_set(error, ERROR_INPUT,
                     "%s has format %lld, and this release reads formats up to %d\n"
                     "  Go on with a newer nearmiss, or name another directory.",
                     store->path, (long long)*format, STORE_FORMAT);
}

static bool recognise(const Store *store, const Identity *identity, Error *error) {
    int64_t rows = 0;
    return for_each_row(store, "SELECT count(*) FROM campaign", read_number, &rows, error) &&
           (rows == 1 || reject(store, "it does not say what it tested", error)) &&
           for_each_row(store, "SELECT command, spec, description, fingerprint FROM campaign",
                        check_identity, &identity, error);
}

static bool open_database(Store *store, const Identity *identity, Error *error) {
    int64_t format = 0;
    if (sqlite3_open(store->path, &store->db) != SQLITE_OK)
        return fail(store, error);
    if (!check_format(store, &format, error))
        return false;
    /* A commit then survives the end of this process, and only a power cut can undo the last few.
     */
    if (!execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN", error))
        return false;
    bool ready = format == 0 ? create(store, identity, error) : recognise(store, identity, error);
    store->add_case =
        ready
            ? prepare(store, "INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", error)
            : NULL;
    return store->add_case != NULL;
}

static bool lock(Store *store, Error *error) {
    store->lock = open(store->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock < 0)
        return error_set(error, ERROR_LOCAL, "cannot open %s: %s", store->directory,
                         strerror(errno));
    return flock(store->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           error_set(error, ERROR_INPUT, "another nearmiss is at work in %s", store->directory);
}

Store *store_open(const char *directory, Reuse reuse, const Identity *identity, Error *error) {
    Store *store = heap_zeroed(sizeof *store);
    size_t size = strlen(directory);
    while (size > 1 && directory[size - 1] == '/')
        size--;
    store->directory = arena_string(&store->arena, bytes_slice(bytes_of(directory), 0, size));
    store->path = arena_printf(&store->arena, "%s/" DATABASE_NAME, store->directory);
    store->spec = identity->spec;
    store->lock = -1;
    /* Otherwise SQLite could take a name that starts with "file:" for a URI. */
    if (strncmp(store->path, "file:", strlen("file:")) == 0)
        store->path = arena_printf(&store->arena, "./%s", store->path);
    if (directory_make(directory, error) && lock(store, error) &&
        directory_check(directory, reuse, error) &&
        (reuse != REUSE_FORCE || directory_clear(directory, error)) &&
        open_database(store, identity, error) &&
        directory_make(arena_printf(&store->arena, "%s/" FINDINGS_NAME, store->directory), error))
        return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store) {
    if (!store)
        return;
    sqlite3_finalize(store->add_case);
    sqlite3_close(store->db);
    if (store->lock >= 0)
        close(store->lock);
    arena_free(&store->arena);
    free(store);
}

const char *store_finding_path(const Store *store, const char *id, Arena *arena) {
    return arena_printf(arena, "%s/" FINDINGS_NAME "/%s.json", store->directory, id);
}

typedef struct {
    uint8_t bits[BITSET_CAPACITY / 8];
} PackedRules;

static Bytes pack_rules(const Store *store, const Bitset *rules, PackedRules *packed) {
    size_t size = (store->spec->rules.count + 7) / 8;
    for (size_t i = 0; i < size; i++)
        packed->bits[i] = (uint8_t)(rules->words[i / 8] >> (i % 8 * 8));
    return (Bytes){packed->bits, size};
}

static Bitset rules_at(const Store *store, sqlite3_stmt *row, int column) {
    const uint8_t *bits = sqlite3_column_blob(row, column);
    size_t count =
        size_min((size_t)sqlite3_column_bytes(row, column) * 8, store->spec->rules.count);
    Bitset rules = {0};
    for (size_t i = 0; i < count; i++)
        if (bits[i / 8] >> (i % 8) & 1)
            bitset_add(&rules, i);
    return rules;
}

bool store_add_case(Store *store, size_t index, uint64_t id, const Score *score, Error *error) {
    PackedRules packed[4];
    return run_prepared(store, store->add_case, error, "iiiiiiiibbbb", (int64_t)index + 1,
                        (int64_t)id, (int64_t)score->counted, (int64_t)score->verdict,
                        (int64_t)score->messages, (int64_t)score->aim, (int64_t)score->charged,
                        (int64_t)score->reaction, pack_rules(store, &score->applied, &packed[0]),
                        pack_rules(store, &score->broken, &packed[1]),
                        pack_rules(store, &score->met, &packed[2]),
                        pack_rules(store, &score->broken_by_server, &packed[3]));
}

bool store_add_bucket(Store *store, uint64_t key, const Finding *finding, Error *error) {
    return run_once(store, "INSERT OR REPLACE INTO buckets VALUES (?, ?)", error, "it",
                    (int64_t)key, finding->id);
}

bool store_put_finding(Store *store, const Finding *finding, Error *error) {
    return run_once(store, "INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    error, "ttttttiii", finding->id, kind_name(finding->kind), finding->rule,
                    finding->site, finding->summary, finding->location,
                    (int64_t)finding->first_case, (int64_t)(finding->count - finding->unsettled),
                    (int64_t)finding->confirmed);
}

bool store_remove_finding(Store *store, const Finding *finding, Error *error) {
    if (!run_once(store, "DELETE FROM findings WHERE id = ?", error, "t", finding->id) ||
        !run_once(store, "DELETE FROM buckets WHERE finding = ?", error, "t", finding->id) ||
        !execute(store, "COMMIT; BEGIN", error))
        return false;
    unlink(finding->path);
    return true;
}

bool store_commit(Store *store, Nanoseconds elapsed, Error *error) {
    return run_once(store, "UPDATE campaign SET nanoseconds = ?", error, "i", elapsed) &&
           execute(store, "COMMIT; BEGIN", error);
}

typedef struct {
    Progress *progress;
    Arena *arena;
} Loading;

static size_t size_at(sqlite3_stmt *row, int column) {
    return (size_t)sqlite3_column_int64(row, column);
}

static bool read_case(const Store *store, sqlite3_stmt *row, void *context, Error *error) {
    Progress *progress = ((Loading *)context)->progress;
    size_t index = size_at(row, 0) - 1;
    size_t rules = store->spec->rules.count;
    Score score = {(Verdict)size_at(row, 2), rules_at(store, row, 7),  rules_at(store, row, 8),
                   rules_at(store, row, 9),  rules_at(store, row, 10), size_at(row, 3),
                   size_at(row, 4),          size_at(row, 5),          (Reaction)size_at(row, 6),
                   size_at(row, 1) != 0};
    if (index >= progress->case_count || score.verdict > VERDICT_UNDECIDED ||
        score.reaction >= REACTION_COUNT || (score.aim != NO_RULE && score.aim >= rules) ||
        (score.charged != NO_RULE && score.charged >= rules))
        return reject(store, "a case is out of range", error);
    progress->done[index] = true;
    if (score.reaction == REACTION_CRASHED || score.reaction == REACTION_HUNG)
        progress->last_breakdown = index + 1;
    coverage_add(progress->coverage, &score);
    return true;
}

static bool read_finding(const Store *store, sqlite3_stmt *row, void *context, Error *error) {
    Loading *loading = context;
    const char *texts[6];
    for (int i = 0; i < (int)COUNT_OF(texts); i++)
        texts[i] = escape_text_to_string(loading->arena, text_at(row, i));
    Finding finding = {texts[0],
                       kind_from_name(texts[1]),
                       *texts[2] ? texts[2] : NULL,
                       texts[3],
                       texts[4],
                       texts[5],
                       store_finding_path(store, texts[0], loading->arena),
                       size_at(row, 6),
                       size_at(row, 7),
                       size_at(row, 8) != 0,
                       0,
                       0};
    if (finding.kind == KIND_COUNT || strspn(finding.id, "0123456789abcdef") != strlen(finding.id))
        return reject(store, "a finding is out of range", error);
    ARRAY_PUSH(loading->arena, loading->progress->findings,
               arena_clone(loading->arena, &finding, sizeof finding));
    return true;
}

static bool read_bucket(const Store *store, sqlite3_stmt *row, void *context, Error *error) {
    Loading *loading = context;
    ARRAY_EACH (finding, *loading->progress->findings) {
        if (strcmp((*finding)->id, text_at(row, 1)) == 0) {
            hashset_slot(loading->progress->buckets, (uint64_t)sqlite3_column_int64(row, 0),
                         loading->arena)
                ->value = *finding;
            return true;
        }
    }
    return reject(store, "a bucket is out of range", error);
}

bool store_load(Store *store, Progress *progress, Arena *arena, Error *error) {
    Loading loading = {progress, arena};
    return for_each_row(store, "SELECT nanoseconds FROM campaign", read_number, &progress->elapsed,
                        error) &&
           for_each_row(store,
                        "SELECT number, counted, verdict, messages, aim, charged, reaction, "
                        "applied, broken, met,"
                        " broken_by_server FROM cases ORDER BY number",
                        read_case, &loading, error) &&
           for_each_row(store, "SELECT * FROM findings ORDER BY first_case, id", read_finding,
                        &loading, error) &&
           for_each_row(store, "SELECT * FROM buckets", read_bucket, &loading, error);
}
