#include "generate/rule_tree.h"

typedef struct {
    Side side;
    Arena *arena;
    Bitset seen;
    Domains domains;
} Walk;

static void walk_shape(Walk *walk, const Shape *shape, const char *path) {
    if (shape->item)
        walk_shape(walk, shape->item, path);
    ARRAY_EACH (branch, shape->branches)
        walk_shape(walk, branch->shape, path);
    const Type *type = shape->type;
    if (shape->kind != SHAPE_TYPE || bitset_has(&walk->seen, type->index))
        return;
    bitset_add(&walk->seen, type->index);
    if (type->rules[walk->side].count > 0)
        ARRAY_PUSH(walk->arena, &walk->domains, (Domain){type, path});
    if (type->alias)
        walk_shape(walk, type->alias, path);
    ARRAY_EACH (field, type->fields)
        if (!shape_is_leaf(field->shape))
            walk_shape(walk, field->shape,
                       arena_printf(walk->arena, "%s%s%s", path, *path ? "." : "", field->name));
}

Domains rule_tree_domains(const Type *message, Side side, Arena *arena) {
    Walk walk = {.side = side, .arena = arena};
    walk_shape(&walk, &message->shape, "");
    return walk.domains;
}
