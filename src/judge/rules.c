#include "judge/rules.h"

typedef struct {
    Side side;
    bool in_doubt;
    Env *env;
    Ruling *ruling;
} Walk;

static bool yields_to_one_of(const Rule *rule, const Breaches *breaches, size_t from) {
    ARRAY_EACH (other, rule->yields)
        for (size_t i = from; i < breaches->count; i++)
            if (breaches->items[i].rule == *other)
                return true;
    return false;
}

/* The breaches from `own` are on one node, and those from `inside` up to there are within it. */
static void apply_yielding(Breaches *breaches, size_t inside, size_t own) {
    for (size_t i = own; i < breaches->count; i++)
        if (yields_to_one_of(breaches->items[i].rule, breaches, inside))
            breaches->items[i].node = NULL;
    bool other_broken = own > inside;
    for (size_t i = own; i < breaches->count; i++)
        other_broken |= breaches->items[i].node && !breaches->items[i].rule->yields_any;
    size_t kept = own;
    for (size_t i = own; i < breaches->count; i++)
        if (breaches->items[i].node && !(other_broken && breaches->items[i].rule->yields_any))
            breaches->items[kept++] = breaches->items[i];
    breaches->count = kept;
}

static inline void ask_rules(const Walk *walk, const Node *node, size_t inside) {
    Ruling *ruling = walk->ruling;
    const Rules *rules = &node->type->rules[walk->side];
    size_t own = ruling->breaches.count;
    for (size_t i = 0; i < rules->count; i++) {
        const Rule *rule = rules->items[i];
        if (walk->in_doubt && rule->on_order)
            continue;
        Truth truth = rule_ask(rule, node, walk->env);
        if (truth >= TRUTH_FALSE)
            bitset_add(&ruling->applied, rule->index);
        if (truth == TRUTH_FALSE)
            ARRAY_PUSH(walk->env->arena, &ruling->breaches, (Breach){rule, node});
        else if (truth == TRUTH_UNKNOWN)
            ruling->unknown = true;
    }
    if (ruling->breaches.count > own)
        apply_yielding(&ruling->breaches, inside, own);
}

static void visit(const Walk *walk, const Node *node) {
    size_t inside = walk->ruling->breaches.count;
    for (size_t i = 0; i < node->count; i++) {
        const Node *child = node->children[i];
        if (child && (child->count > 0 || child->type))
            visit(walk, child);
    }
    /* Whatever lies in the unread bytes has rules too. */
    walk->ruling->unknown |= node->partial;
    if (node->type)
        ask_rules(walk, node, inside);
}

void rules_judge(const Node *root, Side side, bool in_doubt, Env *env, Ruling *ruling) {
    env->message = root;
    visit(&(Walk){side, in_doubt, env, ruling}, root);
}
