#include "report/source_tree.h"

#include "base/file.h"

#include <fts.h>

/* The working directory may be a whole disk. */
enum { MOST_ENTRIES = 200 * 1000 };

/* A build directory holds copies of sources, under paths that no repository has. */
static bool is_passed_over(const FTSENT *directory, Arena *arena) {
    return directory->fts_level > 0 &&
           (directory->fts_name[0] == '.' ||
            file_exists(arena_printf(arena, "%s/CMakeCache.txt", directory->fts_path)));
}

static void list_files(SourceTree *tree) {
    FTS *walk = fts_open((char *[]){".", NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return;
    size_t count = 0;
    for (FTSENT *entry; count++ < MOST_ENTRIES && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && is_passed_over(entry, tree->arena))
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info != FTS_F)
            continue;
        void **path =
            &hashset_slot(&tree->paths, string_hash(entry->fts_name, 0), tree->arena)->value;
        const char *found = *path ? entry->fts_name : entry->fts_path + strlen("./");
        *path = arena_string(tree->arena, bytes_of(found));
    }
    fts_close(walk);
}

const char *source_tree_find(SourceTree *tree, const char *name) {
    if (!tree->listed)
        list_files(tree);
    tree->listed = true;
    const char *path = hashset_get(&tree->paths, string_hash(name, 0));
    return path ? path : name;
}
