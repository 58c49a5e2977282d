/* What holds of every tree that is read, whatever the spec and the bytes. */
#pragma once

#include "harness.h"
#include "message/write.h"

/* The children of a node lie end to end and fill it, in plain text where it has a layer. So each
 * byte is in exactly one leaf. */
static inline void require_tiled(const Node *node) {
    if (node_is_leaf(node))
        return;
    size_t at = 0;
    for (size_t i = 0; i < node->count; i++) {
        const Node *child = node->children[i];
        if (!child)
            continue;
        Bytes wire = node_wire(child);
        REQUIRE(child->parent == node && child->index == i);
        REQUIRE(wire.size == 0 || wire.data == node->bytes.data + at);
        at += wire.size;
        require_tiled(child);
    }
    REQUIRE(at == node->bytes.size);
}

static inline void require_written_back(const Node *root, const Scope *scope, Arena *arena) {
    REQUIRE(bytes_equal(message_write(node_copy(root, arena), scope, arena), root->bytes));
}
