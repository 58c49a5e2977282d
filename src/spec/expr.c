#include "spec/expr.h"

static const Function functions[] = {
    {"present", "present(field)", EXPR_PRESENT, "?", SORT_BOOLEAN},
    {"size", "size(bytes)", EXPR_SIZE, "b", SORT_NUMBER},
    {"count", "count(list) or count(list, condition)", EXPR_COUNT, "LC", SORT_NUMBER},
    {"any", "any(list, condition)", EXPR_ANY, "Lc", SORT_BOOLEAN},
    {"all", "all(list, condition)", EXPR_ALL, "Lc", SORT_BOOLEAN},
    {"find", "find(list, condition)", EXPR_FIND, "Lc", SORT_NODE},
    {"first", "first(list)", EXPR_FIRST, "L", SORT_NODE},
    {"last", "last(list)", EXPR_LAST, "L", SORT_NODE},
    {"following", "following(item)", EXPR_FOLLOWING, "N", SORT_NODE},
    {"preceding", "preceding(item)", EXPR_PRECEDING, "N", SORT_NODE},
    {"parent", "parent(node)", EXPR_PARENT, "N", SORT_NODE},
    {"matches", "matches(bytes, pattern)", EXPR_MATCHES, "bp", SORT_BOOLEAN},
    {"starts", "starts(bytes, pattern)", EXPR_STARTS, "bp", SORT_BOOLEAN},
    {"contains", "contains(bytes, pattern)", EXPR_CONTAINS, "bp", SORT_BOOLEAN},
    {"alike", "alike(bytes, bytes)", EXPR_ALIKE, "bb", SORT_BOOLEAN},
    {"int", "int(digits)", EXPR_INT, "b", SORT_NUMBER},
    {"digits", "digits(number)", EXPR_DIGITS, "n", SORT_BYTES},
    {"pack", "pack(number, size)", EXPR_PACK, "nn", SORT_BYTES},
    {"unpack", "unpack(bytes)", EXPR_UNPACK, "b", SORT_NUMBER},
    {"wire", "wire(node)", EXPR_WIRE, "b", SORT_BYTES},
    {"before", "before(node)", EXPR_BEFORE, "N", SORT_BYTES},
    {"after", "after(node)", EXPR_AFTER, "N", SORT_BYTES},
    {"slice", "slice(bytes, from, size)", EXPR_SLICE, "bnn", SORT_BYTES},
    {"suffix", "suffix(bytes, size)", EXPR_SUFFIX, "bn", SORT_BYTES},
    {"fresh", "fresh(size)", EXPR_FRESH, "n", SORT_BYTES},
};

const Function *function_at(size_t index) {
    return index < COUNT_OF(functions) ? &functions[index] : NULL;
}

const Function *function_of_kind(ExprKind kind) {
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (functions[i].kind == kind)
            return &functions[i];
    return NULL;
}
