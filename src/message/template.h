/* Turns the template of an example into a tree. Fields left out get a plain default. */
#pragma once

#include "message/eval.h"

/* Returns NULL if a value is missing, or does not fit the shape. */
Node *template_fill(const Expr *template, const Shape *declared, Node *parent, Env *env);

/* The plainest node of `shape`: zeros, literals and empty lists. NULL if there is none. */
Node *template_default(const Shape *shape, Node *parent, Env *env);
