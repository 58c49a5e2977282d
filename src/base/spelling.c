#include "base/spelling.h"

enum { LONGEST = 48 };

/* Edits from `a` to `b`: a byte added, dropped or changed, or two swapped. Case is free. */
static size_t edit_distance(Bytes a, Bytes b) {
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = ascii_lower(a.data[i - 1]) == ascii_lower(b.data[j - 1]);
            cost[i][j] =
                size_min(size_min(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                cost[i][j] = size_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a.size][b.size];
}

void spelling_consider(Spelling *spelling, const char *name) {
    Bytes known = bytes_of(name);
    if (known.size > LONGEST || spelling->typed.size > LONGEST)
        return;
    size_t distance = edit_distance(spelling->typed, known);
    if (distance > (spelling->typed.size + 1) / 3)
        return;
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}
