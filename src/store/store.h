/* A campaign's directory: one SQLite database, and one case file for each finding. Writes gather in
 * a transaction until store_commit. The caller owns a Store until store_close. */
#pragma once

#include "base/hashset.h"
#include "coverage/coverage.h"
#include "finding/finding.h"
#include "store/directory.h"

typedef struct Store Store;

/* What makes two runs the same campaign. */
typedef struct {
    const Spec *spec;
    const char *command;     /* "run" or "gen" */
    const char *description; /* the options and parameters, for people */
    uint64_t fingerprint;    /* of the cases that they lead to */
} Identity;

/* What earlier runs left. */
typedef struct {
    Coverage *coverage;
    bool *done; /* by case index */
    size_t case_count;
    Findings *findings;
    HashSet *buckets; /* each key that has been seen, to its Finding */
    Nanoseconds elapsed;
    size_t last_breakdown; /* the number of the last case to crash or hang the server, or 0 */
} Progress;

MUST_USE Store *store_open(const char *directory, Reuse reuse, const Identity *identity,
                           Error *error);
/* Whatever has not been committed is dropped. */
void store_close(Store *store);

/* Adds the stored cases and findings to `progress`. */
MUST_USE bool store_load(Store *store, Progress *progress, Arena *arena, Error *error);

MUST_USE bool store_add_case(Store *store, size_t index, uint64_t id, const Score *score,
                             Error *error);
MUST_USE bool store_add_bucket(Store *store, uint64_t key, const Finding *finding, Error *error);
/* Adds or updates the finding's row. */
MUST_USE bool store_put_finding(Store *store, const Finding *finding, Error *error);
/* Removes its row and its file. */
MUST_USE bool store_remove_finding(Store *store, const Finding *finding, Error *error);
MUST_USE bool store_commit(Store *store, Nanoseconds elapsed, Error *error);

const char *store_finding_path(const Store *store, const char *id, Arena *arena);
