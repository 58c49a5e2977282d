#include "store/database.h"

#include <errno.h>
#include <sys/statvfs.h>

bool database_reject(const Store *store, const char *reason, Error *error) {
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

bool database_fail(const Store *store, Error *error) {
    int last_errno = errno;
    int code = sqlite3_errcode(store->db);
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        return database_reject(store, sqlite3_errmsg(store->db), error);
    if (store->read_only)
        return error_set(error, ERROR_INPUT, "cannot read %s: %s", store->path,
                         sqlite3_errmsg(store->db));
    return error_set(error, ERROR_LOCAL, "cannot write %s: %s", store->path,
                     cause_of_failure(store, last_errno));
}

bool database_execute(const Store *store, const char *sql, Error *error) {
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(store, error);
}

sqlite3_stmt *database_prepare(const Store *store, const char *sql, Error *error) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK)
        database_fail(store, error);
    return statement;
}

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
    bool done = sqlite3_step(statement) == SQLITE_DONE || database_fail(store, error);
    sqlite3_reset(statement);
    return done;
}

bool database_run_prepared(const Store *store, sqlite3_stmt *statement, Error *error,
                           const char *kinds, ...) {
    va_list values;
    va_start(values, kinds);
    bool done = run(store, statement, error, kinds, values);
    va_end(values);
    return done;
}

bool database_run(const Store *store, const char *sql, Error *error, const char *kinds, ...) {
    sqlite3_stmt *statement = database_prepare(store, sql, error);
    va_list values;
    va_start(values, kinds);
    bool done = statement && run(store, statement, error, kinds, values);
    va_end(values);
    sqlite3_finalize(statement);
    return done;
}

bool database_each_row(const Store *store, const char *sql, RowReader *read, void *context,
                       Error *error) {
    sqlite3_stmt *statement = database_prepare(store, sql, error);
    bool going = statement != NULL;
    for (int step = SQLITE_ROW; going && step == SQLITE_ROW;) {
        step = sqlite3_step(statement);
        going = step == SQLITE_ROW ? read(store, statement, context, error)
                                   : step == SQLITE_DONE || database_fail(store, error);
    }
    sqlite3_finalize(statement);
    return going;
}

const char *row_text(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

static bool read_number(const Store *store, sqlite3_stmt *row, void *number, Error *error) {
    (void)store, (void)error;
    *(int64_t *)number = sqlite3_column_int64(row, 0);
    return true;
}

bool database_number(const Store *store, const char *sql, int64_t *number, Error *error) {
    return database_each_row(store, sql, read_number, number, error);
}

bool database_check_format(const Store *store, int64_t *format, Error *error) {
    int64_t application = 0;
    int64_t tables = 0;
    if (!database_number(store, "PRAGMA user_version", format, error) ||
        !database_number(store, "PRAGMA application_id", &application, error) ||
        !database_number(store, "SELECT count(*) FROM sqlite_master", &tables, error))
        return false;
    if (tables > 0 && (application != APPLICATION_ID || *format < 1))
        return database_reject(store, "another program made it", error);
    return *format <= STORE_FORMAT ||
           error_set(error, ERROR_INPUT,
                     "%s has format %lld, and this release reads formats up to %d\n"
                     "  Use a newer nearmiss, or name another directory.",
                     store->path, (long long)*format, STORE_FORMAT);
}
