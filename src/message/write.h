/* A tree to bytes. Writing a tree that was read gives the bytes it was read from. */
#pragma once

#include "message/eval.h"

/* Joins the leaves, runs the layers, and brings the `bytes` of every node up to date. */
Bytes message_write(Node *root, const Scope *scope, Arena *arena);

/* Gives a numeric leaf a new value, cut to what its shape can hold. */
void leaf_set_number(Node *leaf, int64_t number, Arena *arena);

/* The largest value that a numeric shape can hold. */
int64_t shape_largest_number(const Shape *shape);
