/* Logic, and finding one's way about the tree. */
#include "message/eval.h"

static const Value absent = {VALUE_ABSENT, 0, {0}};
static const Value unknown = {VALUE_UNKNOWN, 0, {0}};

static inline Truth truth_of(bool holds) {
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

static inline Truth truth_of_missing(Value value) {
    return value.kind == VALUE_UNKNOWN ? TRUTH_UNKNOWN : TRUTH_ABSENT;
}

static inline Value field_of(const Node *owner, size_t name) {
    size_t slot = node_has_fields(owner) ? owner->type->slots[name] : NO_SLOT;
    if (slot == NO_SLOT)
        return absent;
    const Node *field = owner->children[slot];
    if (field)
        return (Value){VALUE_NODE, 0, {.node = field}};
    return owner->partial && slot < owner->type->extra_slot ? unknown : absent;
}

/* Nearly every operand is the rule's node, one of its fields or a literal. */
static inline Value operand(const Expr *expr, Env *env) {
    if (expr->kind == EXPR_LOCAL)
        return value_of_node(env->locals[expr->index]);
    if (expr->kind == EXPR_FIELD && expr->left->kind == EXPR_LOCAL)
        return field_of(env->locals[expr->left->index], expr->index);
    if (expr->kind == EXPR_NUMBER)
        return value_of_number(expr->number);
    return eval_value(expr, env);
}

Truth eval_equal(Value a, Value b) {
    if (!value_is_there(a) || !value_is_there(b))
        return a.kind == VALUE_ABSENT || b.kind == VALUE_ABSENT ? TRUTH_ABSENT : TRUTH_UNKNOWN;
    if (value_is_numeric(a) && value_is_numeric(b))
        return truth_of(value_number(a) == value_number(b));
    if (a.kind == VALUE_NUMBER || b.kind == VALUE_NUMBER)
        return TRUTH_ABSENT;
    return truth_of(bytes_equal(value_bytes(a), value_bytes(b)));
}

bool eval_order_holds(ExprKind comparison, int64_t left, int64_t right) {
    switch (comparison) {
    case EXPR_LESS:
        return left < right;
    case EXPR_AT_MOST:
        return left <= right;
    case EXPR_GREATER:
        return left > right;
    case EXPR_AT_LEAST:
        return left >= right;
    case EXPR_UNEQUAL:
        return left != right;
    default:
        return left == right;
    }
}

static inline Truth compare(ExprKind comparison, Value a, Value b) {
    if (value_is_numeric(a) && value_is_numeric(b))
        return truth_of(eval_order_holds(comparison, value_number(a), value_number(b)));
    bool in_doubt = (a.kind == VALUE_UNKNOWN && b.kind != VALUE_ABSENT) ||
                    (b.kind == VALUE_UNKNOWN && a.kind != VALUE_ABSENT);
    return in_doubt ? TRUTH_UNKNOWN : TRUTH_ABSENT;
}

static inline Truth negate(Truth truth) {
    return truth < TRUTH_FALSE ? truth : truth_of(truth == TRUTH_FALSE);
}

/* `and` with FALSE as the decisive value, `or` with TRUE. */
static inline Truth combine(const Expr *expr, Env *env, Truth decisive) {
    Truth left = eval_truth(expr->left, env);
    if (left == decisive)
        return left;
    Truth right = eval_truth(expr->right, env);
    if (right == decisive || left >= TRUTH_FALSE)
        return right;
    return right == TRUTH_UNKNOWN ? right : left;
}

static Truth is_member(const Expr *in, Env *env) {
    Value subject = operand(in->left, env);
    if (!value_is_there(subject))
        return truth_of_missing(subject);
    Truth result = TRUTH_FALSE;
    for (size_t i = 1; i < in->arguments.count; i++) {
        const Expr *member = in->arguments.items[i];
        Truth truth = TRUTH_FALSE;
        if (member->kind != EXPR_RANGE)
            truth = eval_equal(subject, operand(member, env));
        else if ((truth = compare(EXPR_AT_LEAST, subject, operand(member->left, env))) ==
                 TRUTH_TRUE)
            truth = compare(EXPR_AT_MOST, subject, operand(member->right, env));
        if (truth == TRUTH_TRUE)
            return truth;
        result = truth == TRUTH_UNKNOWN ? truth : result;
    }
    return result;
}

/* The first item for which the call's condition is `wanted`; absent or unknown if there is none. */
static Value find_item(const Expr *call, Env *env, Truth wanted) {
    Value list = operand(call->left, env);
    if (list.kind != VALUE_NODE || !node_is_list(list.node))
        return list.kind == VALUE_UNKNOWN ? unknown : absent;
    bool in_doubt = list.node->partial;
    size_t stride = list_stride(list.node);
    for (size_t i = 0; i < list.node->count; i += stride) {
        env->locals[call->index] = list.node->children[i];
        Truth truth = eval_truth(call->right, env);
        if (truth == wanted)
            return value_of_node(list.node->children[i]);
        in_doubt |= truth == TRUTH_UNKNOWN;
    }
    return in_doubt ? unknown : absent;
}

static inline Truth is_present(Value value) {
    return value.kind == VALUE_UNKNOWN ? TRUTH_UNKNOWN : truth_of(value.kind != VALUE_ABSENT);
}

static Truth is_alike(const Expr *call, Env *env) {
    Value a = operand(call->left, env);
    Value b = operand(call->right, env);
    if (!value_is_there(a) || !value_is_there(b))
        return eval_equal(a, b);
    return truth_of(bytes_equal_folded(value_bytes(a), value_bytes(b)));
}

static inline Truth test_subject(const Expr *call, Env *env) {
    Value subject = operand(call->left, env);
    if (!value_is_there(subject))
        return truth_of_missing(subject);
    if (call->kind == EXPR_MATCHES)
        return truth_of(pattern_matches(call->pattern, value_bytes(subject)));
    if (call->kind != EXPR_IS)
        return truth_of(pattern_shortest(call->pattern, value_bytes(subject)) != PATTERN_NO_MATCH);
    const Type *type = subject.kind == VALUE_NODE ? subject.node->type : NULL;
    return truth_of(type && bitset_has(call->types, type->index));
}

Truth eval_truth(const Expr *expr, Env *env) {
    switch (expr->kind) {
    case EXPR_NOT:
        return negate(eval_truth(expr->left, env));
    case EXPR_AND:
        return combine(expr, env, TRUTH_FALSE);
    case EXPR_OR:
        return combine(expr, env, TRUTH_TRUE);
    case EXPR_PRESENT:
        return is_present(operand(expr->left, env));
    case EXPR_EQUAL:
        return eval_equal(operand(expr->left, env), operand(expr->right, env));
    case EXPR_UNEQUAL:
        return negate(eval_equal(operand(expr->left, env), operand(expr->right, env)));
    case EXPR_LESS:
    case EXPR_AT_MOST:
    case EXPR_GREATER:
    case EXPR_AT_LEAST:
        return compare(expr->kind, operand(expr->left, env), operand(expr->right, env));
    case EXPR_IN:
        return is_member(expr, env);
    case EXPR_ANY:
        return is_present(find_item(expr, env, TRUTH_TRUE));
    case EXPR_ALL:
        return negate(is_present(find_item(expr, env, TRUTH_FALSE)));
    case EXPR_ALIKE:
        return is_alike(expr, env);
    case EXPR_IS:
    case EXPR_MATCHES:
    case EXPR_STARTS:
    case EXPR_CONTAINS:
        return test_subject(expr, env);
    default:
        break;
    }
    Value value = eval_value(expr, env);
    return value_is_numeric(value) ? truth_of(value_number(value) != 0) : truth_of_missing(value);
}

static Value count_items(const Expr *call, const Node *list, Env *env) {
    if (list->partial)
        return unknown;
    if (!call->right)
        return value_of_number((int64_t)list_count(list));
    int64_t count = 0;
    for (size_t i = 0; i < list_count(list); i++) {
        env->locals[call->index] = list_item(list, i);
        Truth truth = eval_truth(call->right, env);
        if (truth == TRUTH_UNKNOWN)
            return unknown;
        count += truth == TRUTH_TRUE;
    }
    return value_of_number(count);
}

/* A position before the first wraps round, and so is past the last. */
static Value item_at(const Node *list, size_t position) {
    if (position < list_count(list))
        return value_of_node(list_item(list, position));
    return list->partial && position != SIZE_MAX ? unknown : absent;
}

static Value eval_let(const Expr *expr, const Node *owner, const Env *env) {
    const Let *let = owner->type ? type_find_let(owner->type, expr->index) : NULL;
    if (!let)
        return absent;
    Env inner = *env;
    inner.locals[0] = owner;
    return eval_value(let->value, &inner);
}

static Value eval_on_node(const Expr *expr, const Node *node, Env *env) {
    switch (expr->kind) {
    case EXPR_FIELD:
        return field_of(node, expr->index);
    case EXPR_LET:
        return eval_let(expr, node, env);
    case EXPR_KIND:
        return value_of_number(node->number);
    case EXPR_PARENT:
        return value_of_node(node_owner(node));
    case EXPR_FOLLOWING:
        return node_is_item(node) ? item_at(node->parent, node_position(node) + 1) : absent;
    case EXPR_PRECEDING:
        return node_is_item(node) ? item_at(node->parent, node_position(node) - 1) : absent;
    case EXPR_FIRST:
        return node_is_list(node) ? item_at(node, 0) : absent;
    case EXPR_LAST:
        if (node->partial)
            return unknown;
        return node_is_list(node) ? item_at(node, list_count(node) - 1) : absent;
    default:
        return node_is_list(node) ? count_items(expr, node, env) : absent;
    }
}

static Value eval_named(const Expr *expr, const Env *env) {
    Env inner = *env;
    return eval_value(expr->left, &inner);
}

static Value value_of_truth(Truth truth) {
    if (truth >= TRUTH_FALSE)
        return value_of_number(truth == TRUTH_TRUE);
    return truth == TRUTH_UNKNOWN ? unknown : absent;
}

static Value eval_if(const Expr *expr, Env *env) {
    Truth condition = eval_truth(expr->left, env);
    if (condition < TRUTH_FALSE)
        return value_of_truth(condition);
    return eval_value(expr->arguments.items[condition == TRUTH_TRUE ? 1 : 2], env);
}

static Value eval_on_subject(const Expr *expr, Env *env) {
    Value subject = operand(expr->left, env);
    if (!value_is_there(subject))
        return subject;
    if (expr->kind == EXPR_SIZE)
        return value_of_number((int64_t)value_bytes(subject).size);
    if (expr->kind == EXPR_INT)
        return eval_digits(value_bytes(subject));
    return subject.kind == VALUE_NODE ? eval_on_node(expr, subject.node, env) : absent;
}

Value eval_value(const Expr *expr, Env *env) {
    switch (expr->kind) {
    case EXPR_NONE:
        return absent;
    case EXPR_BOOLEAN:
    case EXPR_NUMBER:
        return value_of_number(expr->number);
    case EXPR_BYTES:
        return value_of_bytes(expr->bytes);
    case EXPR_LOCAL:
        return value_of_node(env->locals[expr->index]);
    case EXPR_VARIABLE:
        return *scope_variable(env->scope, expr->index);
    case EXPR_NAMED:
        return eval_named(expr, env);
    case EXPR_STATE:
        return value_of_number((int64_t)env->scope->state->index);
    case EXPR_MESSAGE:
        return value_of_node(env->message);
    case EXPR_REQUEST:
        return value_of_node(env->scope->request);
    case EXPR_PENDING:
        return value_of_number((int64_t)env->scope->pending);
    case EXPR_RECEIVED:
        return value_of_number((int64_t)env->scope->received);
    case EXPR_EXCHANGE:
        return env->scope->exchange;
    case EXPR_AHEAD:
        return value_of_bytes(env->ahead);
    case EXPR_IF:
        return eval_if(expr, env);
    case EXPR_FIND:
        return find_item(expr, env, TRUTH_TRUE);
    case EXPR_FIELD ... EXPR_KIND:
    case EXPR_FIRST ... EXPR_PARENT:
    case EXPR_COUNT:
    case EXPR_SIZE:
    case EXPR_INT:
        return eval_on_subject(expr, env);
    case EXPR_NOT ... EXPR_OR:
    case EXPR_IS ... EXPR_IN:
    case EXPR_EQUAL ... EXPR_AT_LEAST:
    case EXPR_MATCHES ... EXPR_ALIKE:
    case EXPR_PRESENT:
    case EXPR_ANY:
    case EXPR_ALL:
        return value_of_truth(eval_truth(expr, env));
    default:
        return eval_computation(expr, env);
    }
}
