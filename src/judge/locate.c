#include "judge/locate.h"

typedef struct {
    Env env;
    const Node *subject; /* of the rule */
    Range found;
} Locator;

static const Node *own_node(Locator *locator, const Expr *expr) {
    const Node *node = eval_node(expr, &locator->env);
    for (const Node *outer = node; outer; outer = outer->parent)
        if (outer == locator->subject)
            return node;
    return NULL;
}

/* Inside a layer, no part of a node has a place of its own on the wire. */
static bool is_in_the_clear(const Node *node) {
    return !node_range(node).in_layer && node_wire(node).data == node->bytes.data;
}

static bool settle_on(Locator *locator, const Node *node, size_t at, size_t size) {
    Range whole = locator->found = node_range(node);
    if (at < whole.size && is_in_the_clear(node))
        locator->found = (Range){whole.at + at, .size = size_min(size, whole.size - at)};
    return true;
}

/* The first byte after which nothing could match, or the size. */
static size_t first_misfit(const Pattern *pattern, Bytes bytes) {
    size_t at = 0;
    for (size_t state = PATTERN_START; at < bytes.size; at++)
        if ((state = pattern_step(pattern, state, bytes.data[at])) == PATTERN_DEAD)
            break;
    return at;
}

static bool locate_in_pattern(Locator *locator, const Expr *call, bool wanted) {
    const Node *node = own_node(locator, call->left);
    if (!node)
        return false;
    if (wanted)
        return settle_on(locator, node, first_misfit(call->pattern, node->bytes), 1);
    if (call->kind == EXPR_MATCHES)
        return settle_on(locator, node, 0, SIZE_MAX);
    return settle_on(locator, node, pattern_shortest(call->pattern, node->bytes) - 1, 1);
}

/* Where the field would have stood. */
static bool locate_absence(Locator *locator, const Expr *field) {
    const Node *owner = field->kind == EXPR_FIELD ? own_node(locator, field->left) : NULL;
    if (!owner || !node_has_fields(owner) || owner->type->slots[field->index] == NO_SLOT)
        return false;
    locator->found = node_range(owner);
    locator->found.in_layer = !is_in_the_clear(owner);
    if (locator->found.in_layer)
        return true;
    locator->found.size = 0;
    for (size_t slot = 0; slot < owner->type->slots[field->index]; slot++) {
        if (!owner->children[slot])
            continue;
        Range before = node_range(owner->children[slot]);
        locator->found.at = before.at + before.size;
    }
    return true;
}

/* The first part of the subject that the expression looks at. */
static bool locate_mention(Locator *locator, const Expr *expr) {
    const Node *node = own_node(locator, expr);
    if (node)
        return settle_on(locator, node, 0, SIZE_MAX);
    bool binds = expr->kind >= EXPR_COUNT && expr->kind <= EXPR_FIND;
    for (size_t i = 0; expr->kind != EXPR_NAMED && i < (binds ? 1 : expr->arguments.count); i++)
        if (locate_mention(locator, expr->arguments.items[i]))
            return true;
    return false;
}

/* `expr` is not what was `wanted` of it. */
static bool locate(Locator *locator, const Expr *expr, bool wanted) {
    if (eval_truth(expr, &locator->env) == (wanted ? TRUTH_TRUE : TRUTH_FALSE))
        return false;
    switch (expr->kind) {
    case EXPR_NOT:
        return locate(locator, expr->left, !wanted);
    case EXPR_AND:
    case EXPR_OR:
        return locate(locator, expr->left, wanted) || locate(locator, expr->right, wanted);
    case EXPR_MATCHES:
    case EXPR_STARTS:
    case EXPR_CONTAINS:
        return locate_in_pattern(locator, expr, wanted);
    case EXPR_PRESENT:
        return wanted ? locate_absence(locator, expr->left) : locate_mention(locator, expr);
    default:
        return locate_mention(locator, expr);
    }
}

/* The conversation has moved on, so only what the message itself says is known. */
Range breach_locate(const Spec *spec, const Breach *breach, Arena *arena) {
    Value *unknown = ARENA_NEW_MANY(arena, Value, spec->variables.count);
    for (size_t i = 0; i < spec->variables.count; i++)
        unknown[i].kind = VALUE_UNKNOWN;
    Scope scope = {spec, spec->states.items[0], .shared = unknown, .own = unknown};
    Locator locator = {
        {&scope, arena, .message = node_root(breach->node), .locals = {breach->node}},
        .subject = breach->node};
    return locate(&locator, breach->rule->target, true) ? locator.found : node_range(breach->node);
}
